import { beforeEach, describe, expect, it } from '@jest/globals';
import { type Db, saga, signal, task, workflow } from 'breakwater';
import { explained } from '../../src/admin/runs/explain-run.ts';
import { readSummaries } from '../../src/durable/inspection/read-summaries.ts';
import { until } from '../support/until.ts';
import { bank, failing, Meter, useBilling, world } from './billing.ts';

interface Reading {
  meter: any;
  text: string;
}

const key = ({ meter }: Reading) => (meter === 'a promise' ? Promise.resolve('1') : meter);
const note = (tx: any, text: string) => tx.query('insert into note (text) values ($1)', [text]);
let seen: string[] = [];

const post = task('post', {
  key,
  retry: { attempts: 2, delay: '1m' },
  async run({ meter, text }: Reading) {
    await bank.tariff(meter);
    seen.push(text);
  },
});
const approved = signal('approved');
const review = workflow(
  'review',
  async (run, { text }: Reading) => {
    await run.transaction('open', { run: (tx) => note(tx, text), undo: (tx) => note(tx, `undo ${text}`) });
    await run.waitFor('approval', approved, { key: text });
    if (text === 'broken') await run.sleep('approval', '1s');
  },
  { key },
);
const nested: any = workflow(
  'nested',
  async (run, meters: number[]): Promise<void> => {
    if (meters.length > 1) await run.child('next', nested, meters.slice(1));
  },
  { key: ([meter]) => meter },
);
const delayed = workflow('delayed', async (run, { text, hours }: { text: string; hours: number }) => {
  await run.sleep('before', hours * 3_600_000);
  await run.child('review', review, { meter: 1, text });
  await run.sleep('after', '30d');
});
const both = workflow('both', (run) =>
  Promise.all([
    run.child('late', delayed, { text: 'late', hours: 2 }),
    run.child('early', delayed, { text: 'early', hours: 1 }),
  ]),
);
const quick = saga<Reading>('quick', { key }).transaction('note', {
  run: (tx, { text }) => note(tx, text).then(() => {}),
});

const suite = useBilling({ workflows: [post, review, approved, nested, delayed, both, quick] });
const as = <T>(work: (db: Db) => Promise<T>, tenant?: string) =>
  suite.first.run(() => work(tenant ? suite.first.db.with({ tenant }) : suite.first.db));
const enqueue = (meter: unknown, texts: string[], tenant?: string, options = {}) =>
  as((db) => db.unitOfWork((tx) => texts.map((text) => post.enqueue(tx, { meter, text }, options))), tenant);
const start = (text: string, meter = 1, options = {}) =>
  as((db) => review.start(db, { meter, text }, options));
const notes = async () => (await suite.sql('select text from note order by ctid')).map(({ text }) => text);
async function approve(text: string) {
  await as((db) => db.unitOfWork((tx) => approved.send(tx, text)));
  await suite.app.skipTime(0);
}
async function says(id: string) {
  const [summary] = await readSummaries(suite.first.database!.db, [id]);
  return explained(summary!, suite.first.fleet).says;
}

beforeEach(() => void (seen = []));

describe('tasks with a key', () => {
  it('run in the order of their enqueuing, within a commit and across commits', async () => {
    await enqueue(1, ['a', 'b', 'c']);
    await enqueue('1', ['d', 'e']);
    expect(await suite.app.runTasks()).toBe(5);
    expect(seen).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  it('wait behind a retry, which says so, while other keys and tenants go on', async () => {
    world.onRead = failing(Infinity, 1);
    const [first, second] = await enqueue(1, ['a', 'b', 'c']);
    await suite.app.skipTime(0);
    world.onRead = () => {};
    await Promise.all([enqueue(2, ['other key']), enqueue(1, ['other tenant'], 'north')]);
    await suite.app.skipTime(0);
    expect(seen.splice(0).sort()).toEqual(['other key', 'other tenant']);
    expect(await says(first!)).toContain('It holds up 2 later runs with the same key.');
    expect(await says(second!)).toBe('Waiting for an earlier run with the same key.');
    expect((await suite.first.durable!.status()).queues).toMatchObject([{ backlog: 3 }]);
    await suite.app.skipTime('2m');
    expect(seen).toEqual(['a', 'b', 'c']);
  });

  it('go on past a dead letter, which takes its place again when it is retried', async () => {
    world.onRead = failing(Infinity, 1);
    const [first] = await enqueue(1, ['a']);
    await suite.app.skipTime('2m');
    world.onRead = () => {};
    await enqueue(1, ['b']);
    await suite.app.skipTime(0);
    await as(() => suite.first.durable!.operator.retryDeadLetter(first!));
    await suite.app.skipTime(0);
    expect(seen).toEqual(['b', 'a']);
  });

  it('keep their order when dead letters are retried together, though their line was empty between them', async () => {
    await enqueue(1, ['before']);
    const [first] = await enqueue(1, ['a'], undefined, { delay: '1m' });
    await suite.app.skipTime(0);
    world.onRead = failing(Infinity, 1);
    await suite.app.skipTime('5m');
    const [second] = await enqueue(1, ['b']);
    await suite.app.skipTime('5m');
    world.onRead = () => {};
    await enqueue(1, ['c']);
    for (const id of [first, second]) await as(() => suite.first.durable!.operator.retryDeadLetter(id!));
    await suite.app.skipTime(0);
    expect(seen).toEqual(['before', 'a', 'b', 'c']);
  });

  it('are each tried once by runTasks, also those that waited before the call', async () => {
    await enqueue(1, ['a', 'b', 'c']);
    world.onRead = failing(Infinity, 1);
    expect(await suite.app.runTasks()).toBe(1);
    world.onRead = () => {};
    expect(await suite.app.runTasks()).toBe(3);
    expect(seen).toEqual(['a', 'b', 'c']);
  });

  it('keep both their order and their delays', async () => {
    await enqueue(1, ['a']);
    await enqueue(1, ['delayed'], undefined, { delay: '1h' });
    await enqueue(1, ['c']);
    await suite.app.skipTime('59m');
    expect(seen).toEqual(['a']);
    await suite.app.skipTime('2m');
    expect(seen).toEqual(['a', 'delayed', 'c']);
  });

  it.each([{ id: 1 }, NaN, true, 'a promise'])('refuse the key %p', (meter) =>
    expect(enqueue(meter, ['a'])).rejects.toThrow("The key of task 'post' must return text or a number"),
  );
});

describe('workflows with a key', () => {
  it('hold it until they end', async () => {
    const runs = [await start('a'), await start('b'), await start('c'), await start('other', 2)];
    expect(await says(runs[0]!.id)).toContain('It holds up 2 later runs');
    await approve('c');
    expect(await notes()).toEqual(['a', 'other']);
    await approve('a');
    await approve('b');
    expect(await notes()).toEqual(['a', 'other', 'b', 'c']);
    expect(await as((db) => review.get(db, runs[2]!.id))).toMatchObject({ status: 'done' });
  });

  it('hold it while they are parked, and until they are undone', async () => {
    const { id } = await start('broken');
    await start('b');
    await approve('broken');
    expect([await says(id), await notes()]).toEqual([
      expect.stringMatching(/^Parked.*holds up 1/),
      ['broken'],
    ]);
    const { id: first } = await start('first', 2);
    await start('second', 2);
    await as((db) => review.cancel(db, first));
    await suite.app.skipTime(0);
    expect(await notes()).toEqual(['broken', 'first', 'undo first', 'second']);
  });

  it('can be cancelled, or pass their deadline, while they wait', async () => {
    await start('a');
    const cancelled = await start('cancelled');
    const late = await start('late', 1, { deadline: '1h' });
    await start('d');
    expect(await as((db) => review.cancel(db, cancelled.id))).toMatchObject({ status: 'undone' });
    await suite.app.skipTime('2h');
    expect(await as((db) => review.get(db, late.id))).toMatchObject({ failure: { reason: 'deadline' } });
    await approve('a');
    expect(await notes()).toEqual(['a', 'd']);
  });

  it('answer at once where the key is free, also as a saga', async () => {
    for (const text of ['a', 'b'])
      expect(await as((db) => quick.start(db, { meter: 1, text }))).toMatchObject({ status: 'done' });
  });

  it('are undone with their ancestor, though one has the key that the undo of another needs', async () => {
    const { id } = await as((db) => both.start(db, undefined));
    await approve('early');
    await suite.app.skipTime('3h');
    await as((db) => both.cancel(db, id));
    await suite.app.skipTime(0);
    expect(await notes()).toEqual(['early', 'late', 'undo late', 'undo early']);
    expect(await as((db) => both.get(db, id))).toMatchObject({ status: 'undone' });
  });

  it("refuse a descendant that would wait for its ancestor's key", async () => {
    await as((db) => nested.start(db, [1, 2, 3]));
    await as((db) => nested.start(db, [4, 5, 4]));
    await suite.app.skipTime(0);
    expect(await suite.sql(`select problem from breakwater.run where parked`)).toEqual([
      { problem: expect.stringContaining('has the key of a run that waits for it') },
    ]);
    expect(await suite.sql(`select from breakwater.run where status = 'done'`)).toHaveLength(3);
  });
});

it('follows the order of the row that the enqueuing units lock, also where they share a commit', async () => {
  await suite.start(true);
  const charge = (db: Db) =>
    db.unitOfWork(async (tx) => {
      const meter = (await tx.lock(Meter, 1))!;
      meter.credit += 1;
      post.enqueue(tx, { meter: 1, text: String(meter.credit) });
    });
  await Promise.all(Array.from({ length: 40 }, () => as(charge)));
  await until(() => seen.length === 40);
  expect(seen).toEqual(Array.from({ length: 40 }, (_, index) => String(index + 1)));
});
