import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { BreakwaterError, signal, workflow, type WorkflowRun } from 'breakwater';
import { systemClock } from '../../src/core/clock.ts';
import { Journal } from '../../src/durable/runs/journal/journal.ts';
import { Planner } from '../../src/durable/workflows/execution/planner.ts';
import { WorkflowRuns } from '../../src/durable/workflows/workflow-runs.ts';
import { until } from '../support/until.ts';
import { useEngines } from './engine.ts';

const suite = useEngines();
afterEach(() => void jest.restoreAllMocks());

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const goOn = signal('go-on');

/** Makes the journal so long that its execution lingers for two seconds. */
const lengthen = (run: WorkflowRun) => Promise.all(upTo(4_000).map((n) => run.step(`step ${n}`, () => n)));

async function runToEnd(
  parent: ReturnType<typeof workflow<undefined, unknown>>,
  child: object,
  status: string,
) {
  const engine = await suite.start([parent, child as never], { workers: true });
  const id = await engine.unitOfWork((tx) => parent.enqueue(tx, undefined));
  await until(async () => (await suite.statusOf(id)) === status);
}

describe('a run with a long journal', () => {
  it('is not replayed for each child, sleep or undo, and undoes its children from the last to the first', async () => {
    const undone: number[] = [];
    let executions = 0;
    const child = workflow('child', (run, n: number) =>
      run.transaction('book', { run: () => n, undo: () => void undone.push(n) }),
    );
    const parent = workflow('parent', async (run) => {
      executions += 1;
      await lengthen(run);
      for (const n of upTo(8)) {
        await run.child(`child ${n}`, child, n);
        await run.sleep(`sleep ${n}`, 5);
      }
      throw new BreakwaterError('REFUSED', 'No.');
    });
    await runToEnd(parent, child, 'undone');
    expect(undone).toEqual(upTo(8).toReversed());
    expect(executions).toBeLessThan(4);
  });

  it('is released if its wait is long, and wakes at the right time', async () => {
    const parent = workflow('parent', (run) =>
      Promise.all([run.sleep('night', '8h'), ...upTo(400).map((n) => run.step(`step ${n}`, () => n))]),
    );
    const engine = await suite.start([parent], { workers: true });
    const waits = engine.record('workflow.waiting');
    await engine.unitOfWork((tx) => parent.enqueue(tx, undefined));
    await until(() => waits.length > 0);
    const [{ lease, dueAt }] = await suite.sql(
      `select lease, due_at > now() + interval '7 hours' as "dueAt" from breakwater.run where name = 'parent'`,
    );
    expect({ lease, dueAt }).toEqual({ lease: null, dueAt: true });
  });

  it('reads a child only once that has ended, however many others it waits for', async () => {
    const find = jest.spyOn(WorkflowRuns.prototype, 'find');
    const child = workflow('child', async (run, n: number) => {
      if (n > 0) await run.waitFor('turn', goOn, { key: `${n}` });
    });
    const parent = workflow('parent', async (run) => {
      await lengthen(run);
      await Promise.all(
        upTo(20).map(async (n) => {
          await run.child(`child ${n}`, child, n);
          await run.transaction(`pass on ${n}`, (tx) => goOn.send(tx, `${n + 1}`, undefined));
        }),
      );
    });
    await runToEnd(parent, child, 'done');
    expect(find.mock.calls.length).toBeLessThan(60);
  });

  it('starts its children a hundred to a commit, and cancels them likewise', async () => {
    const child = workflow('child', (run) => run.sleep('night', '8h'));
    const parent = workflow('parent', (run) => Promise.all(upTo(150).map((n) => run.child(`${n}`, child))));
    const engine = await suite.start([parent, child]);
    const commit = jest.spyOn(Journal.prototype, 'commit');
    const { id } = await parent.start(engine.db, undefined);
    expect(commit).toHaveBeenCalledTimes(2);

    await parent.cancel(engine.db, id);
    const [cancelled] = await suite.sql(
      `select count(*)::int as runs, count(distinct xmin::text)::int as commits from breakwater.run where name = 'child' and cancelled`,
    );
    expect(cancelled.runs).toBe(150);
    expect(cancelled.commits).toBeLessThan(10);
  });

  it('gives a child the same id in any commit, and starts it although its sibling is refused', async () => {
    const child = workflow('child', async () => {});
    let siblings: unknown[] = [];
    const parent = workflow('parent', (run) =>
      Promise.all([
        ...siblings.map((input, n) => run.child(`sibling ${n}`, child, input as never)),
        run.child('own', child),
      ]),
    );
    const engine = await suite.start([parent, child]);
    const idOfChild = async () => {
      await suite.sql('delete from breakwater.run; delete from breakwater.entry');
      await parent.start(engine.db, undefined, { id: 'same' });
      return (await suite.sql(`select awaits from breakwater.entry where name = 'run own'`))[0].awaits;
    };
    const alone = await idOfChild();
    siblings = [undefined, () => {}];
    expect(await idOfChild()).toBe(alone);
    expect(await suite.sql(`select step from breakwater.run where parked`)).toEqual([
      { step: 'run sibling 1' },
    ]);
  });

  it('plans no more steps at a time than may run at once', async () => {
    const plan = jest.spyOn(Planner.prototype, 'plan');
    const wide = workflow('wide', async (run) => (await lengthen(run)).length);
    const engine = await suite.start([wide]);
    expect(await wide.start(engine.db, undefined)).toMatchObject({ result: 4_000 });
    const sizes = plan.mock.results.map(({ value }: any) => value.needed.length);
    expect(Math.max(...sizes)).toBe(100);
  });

  it('lets the event loop turn while it runs and while it is replayed, and sees its results in the same order', async () => {
    let [aheadMs, sinceTurn, mostInOneTurn] = [0, 0, 0];
    const orders: number[][] = [];
    const long = workflow('long', async (run) => {
      const order: number[] = [];
      orders.push(order);
      await Promise.all(
        upTo(300).map(async (n) => {
          await run.step(`step ${n}`, () => n);
          order.push(n);
          // Each result costs the body a millisecond.
          aheadMs += 1;
          if (sinceTurn === 0) setImmediate(() => (sinceTurn = 0));
          sinceTurn += 1;
          mostInOneTurn = Math.max(mostInOneTurn, sinceTurn);
        }),
      );
      await run.waitFor('wait', goOn, { key: run.id });
    });
    const clock = { ...systemClock, now: () => systemClock.now() + aheadMs };
    const engine = await suite.start([long], { runtime: { clock } });
    const { id } = await long.start(engine.db, undefined);
    await long.cancel(engine.db, id);
    expect(orders).toEqual([upTo(300), upTo(300)]);
    expect(mostInOneTurn).toBeLessThan(50);
  });
});
