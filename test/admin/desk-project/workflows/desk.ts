import { reconciliation, schedule, signal, task, unwrap, webhook, workflow } from 'breakwater';
import { UsageError } from '../../../../src/core/usage-error.ts';
import { carrier } from '../datasources/services.ts';

export const world = { mended: new Set<string>(), done: [] as string[], digesting: Promise.resolve() };

function work(note: string) {
  // This kind of error parks a run at the first try.
  if (!world.mended.has(note)) throw new UsageError(`Not mended: ${note}`);
  world.done.push(note);
}

const quick = { confirmAfter: 1, giveUpAfter: 1 };

export const order = workflow('order', async (run) => {
  const { id } = run;
  await run.call('charge', {
    ...quick,
    run: () => carrier.charge({ id }),
    undo: () => carrier.refund({ id }),
  });
  await run.call('ship', { ...quick, run: () => carrier.ship({ id }) });
});

/** Keeps looking for its write, so that one stays in doubt. */
export const patient = workflow('patient', (run) =>
  run.call('ship', { run: () => carrier.ship({ id: run.id }), confirm: () => null, confirmAfter: '1h' }),
);

export const book = workflow('book', (run, note: string) => run.transaction('write down', () => work(note)));

export const approved = signal<{ by: string }>('approved');

export const wrap = workflow('wrap', (run) => run.step('fold', () => 'wrapped'));

export const loan = workflow('loan', async (run) => {
  const { id } = run;
  await run.transaction('reserve', {
    run: () => ({ copy: 7 }),
    undo: () => void world.done.push(`released ${id}`),
  });
  await run.child('gift wrap', wrap);
  const approval = await run.waitFor('approval', approved, { key: id, timeout: '1h' });
  await run.transaction('hand out', {
    pointOfNoReturn: true,
    run: () => void world.done.push(`${id} by ${approval?.by}`),
  });
  await run.sleep('lent', '3d');
});

export const instalments = workflow('instalments', async (run) => {
  for (const n of [1, 2, 3]) {
    await run.waitFor(`approval ${n}`, approved, { key: run.id, timeout: '1h' });
    await run.call(`pay ${n}`, { ...quick, run: () => carrier.charge({ id: run.id }) });
  }
});

export const greet = workflow('greet', (run, notes: string[]) =>
  run.transaction('post', (tx) => notes.map((note) => letter.enqueue(tx, note))),
);

export const many = workflow('many', async (run, count: number) => {
  await Promise.all(Array.from({ length: count }, (_, n) => run.step(`look ${n}`, () => n)));
});

export const approvals = webhook<{ id: string; loan: string; by?: string }>('approvals', {
  verify: 'unverified',
  id: ({ id }) => id,
  retry: { attempts: 1 },
  async run({ loan, by }, { db }) {
    if (!by) throw new UsageError('Nobody has approved.');
    await db.unitOfWork((tx) => approved.send(tx, loan, { by }));
  },
});

export const statements = webhook<{ id: string }>('statements', {
  verify: 'unverified',
  id: ({ id }) => id,
  key: () => 'one account',
  retry: { attempts: 1 },
  run: ({ id }) => work(id),
});

export const letter = task('letter', { retry: { attempts: 1 }, run: (note: string) => work(note) });

export const parcel = task('parcel', {
  retry: { attempts: 1 },
  async run(id: string) {
    unwrap(await carrier.ship({ id }));
  },
});

export const digest = schedule('digest', { cron: '0 9 29 2 *', run: () => world.digesting });

export const [charges, parcels] = ['charges', 'parcels'].map((id) =>
  reconciliation(id, {
    cron: '0 9 29 2 *',
    upstream: carrier,
    list: () => carrier.list({ id }).then(() => ({ items: [] })),
    identify: () => ({ reference: '', createdAt: new Date() }),
    compare: () => undefined,
  }),
);
