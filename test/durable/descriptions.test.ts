import { describe, expect, it } from '@jest/globals';
import { idempotentWrite, saga, upstream, workflow, type WorkflowRun, write } from 'breakwater';
import { payments } from '../../datasources/payments.ts';
import { explained } from '../../src/admin/runs/explain-run.ts';
import { explainedStep } from '../../src/admin/runs/explain-step.ts';
import { recoveryActionsFor } from '../../src/admin/runs/recovery-actions.ts';
import { UsageError } from '../../src/core/usage-error.ts';
import { recordFindings } from '../../src/durable/reconciliation/findings.ts';
import { logged, refuse, returned, useLibrary } from './generated/library.ts';

const { suite, open } = useLibrary();
const lend = (body: (run: WorkflowRun, input: any) => Promise<unknown>) => workflow('lend', body);
const wait = (run: WorkflowRun, name = 'return') => run.waitFor(name, returned, { key: name });
const ifUndone = { undoing: 'Taking it back', undone: ({ reason }: any) => `Taken back: ${reason}` };

async function pageOf({ durable: { inspector } }: any, id: string, tenant?: string) {
  const [run] = (await inspector.find({ id, tenant }, { limit: 1 })).runs;
  return explained<any>(await inspector.read(run.id, { from: 0, limit: 100 }), {
    workersByQueue: () => new Map([['run/workflow/lend/1', ['this replica']]]),
  });
}
const lineOf = async (library: any, id: string) => (await pageOf(library, id)).headline;

describe('run.describe', () => {
  const described = lend(async (run, undo = () => {}) => {
    run.describe('Opening', ifUndone);
    await run.transaction(
      'open',
      logged('open', undo === 'stuck' ? { undo: () => Promise.reject(new UsageError('Stuck.')) } : {}),
    );
    run.describe('Lent');
    if ((await wait(run)) === 'lost') refuse();
    run.describe('Returned');
  });

  it('follows the run to its end, whether done or undone', async () => {
    const library = await open([described]);
    const lines = [];
    for (const end of [
      () => library.send('return', 'book'),
      () => library.send('return', 'lost'),
      library.cancel,
    ]) {
      const { id } = await library.start();
      expect(await lineOf(library, id)).toBe('Lent');
      await end(id);
      lines.push(await lineOf(library, id));
    }
    expect(lines).toEqual(['Returned', 'Taken back: NO_COPIES', 'Taken back: cancelled']);
  });

  it('does not say that a run is undone while its undo is parked', async () => {
    const library = await open([described]);
    const { id } = await library.start('stuck');
    await library.cancel(id);
    expect(await lineOf(library, id)).toBe('Before it was parked: Taking it back');
  });

  it('shows no line that the run has left behind', async () => {
    const library = await open([lend(async (run) => (run.describe('Waiting'), wait(run)))]);
    const [cancelled, done] = [await library.start(), await library.start()];
    await library.cancel(cancelled.id);
    await library.send('return', 'book');
    expect([await lineOf(library, cancelled.id), await lineOf(library, done.id)]).toEqual([null, null]);
  });

  it('may be added and removed under a waiting run, and a replay that fails keeps the line', async () => {
    const version = (says: boolean, first = 'one') =>
      open([
        lend(async (run) => {
          for (const name of [first, 'two', 'three']) {
            if (says) run.describe(`At ${name}`);
            await wait(run, name);
          }
        }),
      ]);
    const { id } = await (await version(false)).start();
    const added = await version(true);
    await added.send('one', '');
    expect(await lineOf(added, id)).toBe('At two');
    await (await version(true, 'renamed')).send('two', '');
    expect(await lineOf(added, id)).toBe('At two');
    await (await version(false)).skip();
    expect(await pageOf(added, id)).toMatchObject({ headline: null, step: 'three' });
  });

  it('of a finished child changes when its parent undoes it', async () => {
    const child = workflow('child', async (run) => {
      await run.transaction('open', logged('open'));
      run.describe('Paid', ifUndone);
    });
    const library = await open([lend((run) => run.child('child', child).then(() => wait(run))), child]);
    const { id } = await library.start();
    await library.skip();
    expect((await pageOf(library, id)).children).toMatchObject([{ description: 'Paid' }]);
    await library.cancel(id);
    await library.skip();
    expect((await pageOf(library, id)).children).toMatchObject([{ description: 'Taken back: cancelled' }]);
  });

  it('is one bounded line, and no fault in it stops the run', async () => {
    const wordings = [`a\n\0${'😀'.repeat(1e6)}`, 42, () => (undefined as any).total, async () => refuse()];
    const library = await open([lend(async (run, n) => run.describe(wordings[n] as string))]);
    const lines = [];
    for (const n of wordings.keys()) {
      const { id, status } = await library.start(n);
      lines.push([status, await lineOf(library, id)]);
    }
    expect(lines).toEqual([
      ['done', `a \uFFFD${'😀'.repeat(98)}…`],
      ['done', expect.stringContaining('must be text')],
      ['done', expect.stringContaining('could not be made. TypeError')],
      ['done', expect.stringContaining('must be text')],
    ]);
  });

  it('is refused in a step', async () => {
    const library = await open([lend((run) => run.transaction('open', () => run.describe('Open')))]);
    await expect(library.start()).rejects.toThrow("Call it in the workflow's body");
  });

  it('costs no write, and neither does the record of a first send', async () => {
    const library = await open([
      lend(async (run, says) => {
        const body = { reference: run.id, memberId: 'ann', amount: 1 };
        for (const step of [
          () => run.transaction('open', logged('open')),
          () => run.call('charge', () => payments.charge({ body })),
          () => wait(run),
        ]) {
          if (says) run.describe(String(step));
          await step();
        }
      }),
    ]);
    await suite.sql(`create table writes (reference text);
      create function note_write() returns trigger language plpgsql as $$ begin insert into writes values (new.reference); return null; end $$;
      create trigger note_write after insert or update of updated_at on breakwater.run for each row execute function note_write()`);
    for (const says of [false, true]) await library.start(says, { id: String(says) });
    const counts = await suite.sql('select count(*)::int from writes group by reference');
    await suite.sql('drop function note_write cascade');
    expect(counts).toEqual([counts[0], counts[0]]);
    expect((await pageOf(library, 'false')).steps[1].sends).toMatchObject([
      { number: 1, outcome: 'done', status: 201 },
    ]);
  });

  it('in a saga gets the state at its place, and is skipped with its step', async () => {
    const pay = saga<{ ending: string }>('pay')
      .transaction('price', { run: () => ({ price: 5 }), undo: () => ({ price: 0 }) })
      .describe(({ price }) => `Charging ${price}`, {
        undone: ({ price }, { reason }) => `${price} not charged: ${reason}`,
      })
      .transaction('charge', {
        run: (_, { ending }) =>
          ending === 'bug'
            ? Promise.reject(new UsageError('Bug.'))
            : ending === 'no'
              ? refuse()
              : { price: 6 },
      })
      .describe('Wrapping')
      .transaction('wrap', { when: () => false, run: () => {} });
    const paid = saga('paid')
      .transaction('price', { run: () => ({ price: 7 }) })
      .describe(({ price }) => `Paid ${price}`);
    const library = await open([pay, paid]);
    const lines = [];
    for (const ending of ['bug', 'no', 'yes'])
      lines.push(await lineOf(library, (await library.start({ ending })).id));
    lines.push(await lineOf(library, (await library.run(() => paid.start(library.db, {}))).id));
    expect(lines).toEqual(['Before it was parked: Charging 5', '5 not charged: NO_COPIES', null, 'Paid 7']);
  });
});

it("a run's findings are those of its whole id, and of no other tenant's account", async () => {
  const library = await open([lend(wait)]);
  const id = 'long'.repeat(100);
  for (const tenant of ['acme', 'acme for two']) {
    await library.as(library.db.with({ tenant })).start('return', { id });
    const findings = [id, `${id}er`].map((reference) => ({
      reference,
      problem: `${tenant} ${reference.length}`,
      repaired: false,
    }));
    const engine: any = { background: suite.database.db, runtime: library.runtime };
    await recordFindings(engine, { reconciliation: 'books', provider: 'main', tenant }, findings);
  }
  expect((await pageOf(library, id, 'acme')).findings).toMatchObject([{ problem: 'acme 400' }]);
  expect((await pageOf(library, id, 'acme for two')).findings).toMatchObject([
    { problem: 'acme for two 400' },
  ]);
});

describe('a run with a write in doubt', () => {
  const sent = { count: 0 };
  const lost = () => ((sent.count += 1), Promise.reject(new Error('No answer.')));
  const flaky = upstream('flaky', {
    retry: { retries: 0 },
    breaker: { lastCalls: 1000, minimumCalls: 1000 },
    operations: { plain: write(lost), keyed: idempotentWrite(lost) },
  });
  const openWith = (body: (run: WorkflowRun) => Promise<unknown>) =>
    open([lend(body)], { upstreams: [flaky] });

  it('counts every send, and keeps the first and the latest', async () => {
    const library = await openWith((run) => run.call('charge', () => flaky.keyed({})));
    const { id } = await library.start();
    while (sent.count < 25) await library.skip('3s');
    const [step] = (await pageOf(library, id)).steps;
    const latest = Array.from({ length: 19 }, (_, n) => sent.count - 18 + n);
    expect(step.sends.map(({ number }: any) => number)).toEqual([1, ...latest]);
    expect(explainedStep(step, []).history[1]!.says).toContain(
      `The ${sent.count - 20} before it are not listed.`,
    );
  });

  it.each([
    [false, 'Its deadline has passed, so it does not go on', 'undone'],
    [true, 'Its deadline has passed, but this step is the point of no return', 'done'],
  ])(
    'says truly what a verdict does after the deadline (point of no return: %s)',
    async (pointOfNoReturn, says, status) => {
      const library = await openWith((run) =>
        run.call('charge', { pointOfNoReturn, run: () => flaky.plain({}), undo: () => {} }),
      );
      const { id } = await library.start(undefined, { deadline: '1h' });
      await library.skip('2s');
      await suite.sql(`update breakwater.run set deadline_at = now() - interval '1s'`);
      expect(recoveryActionsFor(await pageOf(library, id))[1]!.consequence).toContain(says);
      await library.say('done');
      expect(await library.get(id)).toMatchObject({ status });
    },
  );
});
