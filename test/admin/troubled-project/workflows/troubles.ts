import { BreakwaterError, saga, schedule, task, workflow } from 'breakwater';
import { UsageError } from '../../../../src/core/usage-error.ts';

/** Work fails until its note is in `mended`, and then lands in `done`. */
export const world = { mended: new Set<string>(), done: [] as string[] };

function work(note: string) {
  // This kind of error parks a saga at the first try.
  if (!world.mended.has(note)) throw new UsageError(`Not mended: ${note}`);
  world.done.push(note);
}

export const refund = saga<{ note: string }>('refund', { wait: '100ms' })
  .transaction('begin', { run() {}, undo: (_, { note }) => void world.done.push(`undid ${note}`) })
  .transaction('pay back', { run: (_, { note }) => work(note) });

export const sendLetter = task('send-letter', {
  retry: { attempts: 1 },
  run: async ({ note }: { note: string }) => work(note),
});

export const digest = schedule('digest', {
  cron: '0 9 29 2 *',
  run: async () => void world.done.push('digest'),
});

export const hearLate = workflow('hear-late', async (run) => {
  await run.step('begin', () => 1);
  const refused = run.step('refuse', () => Promise.reject(new BreakwaterError('NO', 'No.')));
  const unheard = refused.then(() => 'accepted');
  await refused.catch(() => run.step('meanwhile', () => new Promise((resolve) => setImmediate(resolve))));
  return unheard.catch(() => 'refused');
});

export const forgetful = workflow('forgetful', async (run, where: string) => {
  await run.step('begin', () => 1);
  const pay = () => run.step('pay', () => Promise.reject(new BreakwaterError('NO', 'No.')));
  if (where === 'step') void pay();
  else void (async () => await pay())();
  await run.step('meanwhile', () => new Promise((resolve) => setImmediate(resolve)));
});

export const forgetfulTask = task('forgetful-task', {
  retry: { attempts: 1 },
  async run(_: null, { db }) {
    void (async () => await db.query('select 1 / 0'))();
  },
});
