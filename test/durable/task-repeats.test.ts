import { randomBytes, randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, it } from '@jest/globals';
import {
  BreakwaterError,
  type Db,
  read,
  schedule,
  task,
  unwrap,
  upstream,
  webhook,
  workflow,
  write,
} from 'breakwater';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { billingTask, type Body, later } from './billing-task.ts';
import { bank, credit, failing, Meter, useBilling, world } from './billing.ts';
import { gate } from './engine.ts';

let exhausted: ((db: Db) => unknown) | undefined;
let handle: ((db: Db) => unknown) | undefined;
beforeEach(() => void (exhausted = handle = undefined));

const job = billingTask('job', () => suite, { onExhausted: (_: void, { db }: any) => exhausted?.(db) });
const free = billingTask('free', () => suite, { idempotent: true });
const follow = task('follow', { retry: { attempts: 1 }, run: (id: number, { db }) => credit(db, id, 1) });
const collect = workflow('collect', async (run, id: number) => {
  await run.transaction('credit', async (tx) => {
    const meter = await tx.lock(Meter, id);
    if (!meter) throw new BreakwaterError('NO_METER', 'There is no such meter.');
    meter.credit += 1;
  });
  await run.call('debit', () => bank.debit(id));
});
const run = ({ db }: { db: Db }) => handle?.(db);
const nightly = schedule('nightly', { fixedDelay: '1h', run });
const sweep = schedule('sweep', { fixedDelay: '1h', initialDelay: '1h', idempotent: true, run });
const hooks = [false, true].map((idempotent) =>
  webhook(`hook-${idempotent}`, { verify: 'unverified', idempotent, run: (_, context) => run(context) }),
);
const courier = upstream('courier', {
  operations: {
    send: write(async (parcel: unknown) => void world.letters.push(parcel)),
    status: read(async () => (world.letters.push('asked') < 3 ? 'on its way' : 'delivered')),
  },
});
const suite = useBilling({
  workflows: [job.definition, free.definition, follow, collect, nightly, sweep, ...hooks],
  upstreams: [courier],
});

const tick = () => new Promise(setImmediate);
const debit = async (meter = 1) => unwrap(await bank.debit(meter));
const post = async (letter: unknown = 'letter') => unwrap(await bank.post(letter));
const done = async () =>
  [world.debits.length, world.letters.length, (await suite.credits()).join()].join(' ');

/** The first attempt fails after `first`, and the later ones run `second`. */
const changing =
  (first: Body, second: Body): Body =>
  async (db, context) => {
    if (context.attempt > 1) return second(db, context);
    await first(db, context);
    throw later();
  };

/** Gives each different way in which the task ends, whatever the point at which it crashes. */
async function endingsOfCrashes(work: Body) {
  const endings = await suite.app.crashAtEveryPoint(async () => {
    Object.assign(world, { debits: [], letters: [] });
    await suite.sql('update meter set credit = 0; delete from breakwater.run');
    await job.enqueue(work);
    await suite.app.skipTime('1m');
    return `${await done()} ${(await job.deadLetters()).length} dead`;
  });
  expect(endings.length).toBeGreaterThan(3);
  return [...new Set(endings.map(({ ending }) => ending))];
}

describe('each attempt runs afresh', () => {
  it('so a task can poll a provider, and then commit', async () => {
    const outcomes = await job.play(async (db) => {
      if ((await courier.status()) !== 'delivered') throw later();
      await credit(db, 1, 1);
    });
    expect([outcomes, await done()]).toEqual(['retrying retrying done', '0 3 1,0,0,0']);
    expect(await suite.sql('select from breakwater.entry union all select from breakwater.run')).toEqual([]);
  });

  it('so one that commits each status that it reads is told at once that it cannot be retried', async () => {
    const poll = async (db: Db) => {
      const state = await courier.status();
      await db.update(Meter, 1, (meter) => void (meter.state = state));
      if (state !== 'delivered') throw later();
    };
    expect([await job.play(poll), await job.problem()]).toEqual([
      'dead',
      expect.stringMatching(/never runs again/),
    ]);
    world.letters = [];
    expect([await free.play(poll), world.letters.length]).toEqual(['retrying retrying done', 3]);
  });

  it('and stores nothing that it reads or sends', async () => {
    await suite.sql(`update meter set state = 'secret-api-key'`);
    await job.enqueue(async (db) => {
      const { state } = await db.getOrFail(Meter, 1);
      await db.query('select state from meter');
      await db.unitOfWork(async (tx) => (await tx.get(Meter, 1))!.state);
      await post({ state });
      throw later();
    });
    await suite.app.runTasks();
    const rows = await suite.sql(
      'select entry::text as text from breakwater.entry union all select run::text from breakwater.run',
    );
    expect(rows.map(({ text }) => text.includes('secret-api-key'))).toEqual([false, false]);
  });

  it('and uses up no attempt behind an open breaker', async () => {
    await job.enqueue(async (db) => (await courier.send('parcel'), await debit(), credit(db, 1, 1)));
    await suite.forceBreaker('open');
    for (let round = 0; round < 5; round += 1) await suite.app.runTasks();
    await suite.forceBreaker('closed');
    expect([await job.drain(), await done()]).toEqual(['done', '1 1 1,0,0,0']);
  });
});

describe('an upstream write', () => {
  it('that was done gives a repeat its stored outcome', async () => {
    const values: unknown[] = [];
    let sent = 0;
    world.afterWrite = () => (sent += 1);
    const both = async () => values.push(await debit(), await post());
    expect(await job.play(changing(both, both))).toBe('retrying done');
    expect([values, sent]).toEqual([['debited', 'posted', 'debited', 'posted'], 2]);
  });

  it('that is unknown and idempotent is sent again with its key', async () => {
    world.afterWrite = failing(2);
    expect(await job.play(async (db) => (await debit(), credit(db, 1, 1)))).toBe('retrying retrying done');
    expect(await done()).toBe('1 0 1,0,0,0');
  });

  it('is not sent again once the provider has forgotten its key', async () => {
    world.afterWrite = failing(1);
    await job.enqueue(() => debit());
    await suite.app.runTasks();
    await suite.sql(`update breakwater.entry set sent_at = sent_at - interval '24 hours'`);
    world.debits[0]!.key = 'forgotten';
    expect([await job.drain(), world.debits.length]).toEqual(['dead', 1]);
    expect(await job.deadLetters()).toMatchObject([{ inDoubt: true }]);
  });

  it('that is unknown does not keep a task that can do without it from being retried', async () => {
    [world.onRead, world.afterWrite] = [failing(1), failing(1)];
    expect(await job.play(async () => (await bank.post('letter'), bank.tariff(1)))).toBe('retrying done');
    expect(world.letters).toHaveLength(1);
  });

  it('that was refused binds nothing, and gets a new key', async () => {
    world.afterWrite = () => world.debits.length < 4 && Promise.reject('declined');
    const outcomes = await job.play(async (_, { attempt }) => {
      if (attempt === 1) await bank.post('never asked for again');
      if (attempt === 1) await bank.debit(2);
      if ((await bank.debit(1)).kind === 'refused') throw later();
    });
    // The stand-in notes each key that is new to it.
    expect([outcomes, world.debits.map(({ meter }) => meter)]).toEqual([
      'retrying retrying done',
      [2, 1, 1, 1],
    ]);
  });

  it('may be used once, even for other input', async () => {
    expect(await job.play(async () => (await debit(1), debit(2)))).toBe('dead');
    expect(await job.problem()).toMatch(/bank.debit was not sent a second time.*workflow.*idempotent: true/);
    expect(await done()).toBe('1 0 0,0,0,0');
  });

  it.each<[string, Body]>([
    ['after the commit', async (db) => (await credit(db, 1, 1), debit())],
    ['in the same tick as the commit, but after it', (db) => Promise.all([credit(db, 1, 1), debit()])],
  ])('is not sent %s', async (_, work) => {
    expect(await job.play(work)).toBe('dead');
    expect(await job.problem()).toMatch(/bank.debit was not sent: it comes after.*workflow/);
    expect(await done()).toBe('0 0 1,0,0,0');
  });

  it('is not overtaken by a commit that was asked for after it, at any crash', async () => {
    const endings = await endingsOfCrashes((db) => Promise.all([debit(), credit(db, 1, 1)]));
    expect(endings).toEqual(['1 0 1,0,0,0 0 dead']);
  });
});

describe('a repeat', () => {
  const posting = () => post();

  it.each<[string, Body, RegExp]>([
    ['returns', () => {}, /returned without/],
    ['commits', (db) => credit(db, 1, 1), /tried to commit without/],
    ['starts a workflow', (db) => collect.start(db, 1), /tried to commit without/],
    ['asks for a new write first', async () => (await debit(), post()), /asked for bank.debit without/],
    ['uses a renamed operation', () => courier.send('letter'), /asked for courier.send without/],
    ['has a time of day in its input', () => post({ at: new Date() }), /other input/],
    ['has a random value in its input', () => post(randomUUID()), /other input/],
  ])('that %s does nothing, and is a dead letter until the code asks again', async (_, second, problem) => {
    expect(await job.play(changing(posting, second))).toBe('retrying dead');
    expect([await job.problem(), await done()]).toEqual([expect.stringMatching(problem), '0 1 0,0,0,0']);

    job.use(async (db) => (await post(), credit(db, 1, 1)));
    expect([await job.retry(), await done()]).toEqual(['done', '0 1 1,0,0,0']);
  });

  it.each<[string, Body]>([
    ['a new write', () => Promise.all([debit(), post()])],
    ['a new write and a query', (db) => Promise.all([debit(), db.query('select 1'), post()])],
  ])('may ask for %s in the same tick as the old one', async (_, second) => {
    expect([await job.play(changing(posting, second)), await done()]).toEqual([
      'retrying done',
      '1 1 0,0,0,0',
    ]);
  });

  it('may ask for the old writes in another order', async () => {
    const work = changing(
      async () => (await debit(), post()),
      async () => (await post(), await tick(), debit()),
    );
    expect([await job.play(work), await done()]).toEqual(['retrying done', '1 1 0,0,0,0']);
  });
});

describe('several commits', () => {
  it('are refused at the first attempt, so a task deletes no file that it has not stored', async () => {
    const files = new Set(['a', 'b', 'c']);
    const outcomes = await job.play(async (db) => {
      for (const file of files) {
        await db.query('insert into note values ($1)', [file]);
        files.delete(file);
      }
    });
    expect([outcomes, await suite.sql('select text from note'), [...files]]).toEqual([
      'dead',
      [{ text: 'a' }],
      ['b', 'c'],
    ]);
  });

  it('each after a call that may fail store and pay nothing twice', async () => {
    world.onRead = failing(1, 2);
    const item = async (db: Db, id: number) => {
      await bank.tariff(id);
      await post({ id, at: new Date() });
      await db.query('insert into note values ($1, $2)', [id, randomBytes(8).toString('hex')]);
    };
    expect(await job.play((db) => Promise.all([1, 2, 3].map((id) => item(db, id))))).toMatch(/dead$/);
    expect(Math.max(world.letters.length, (await suite.sql('select from note')).length)).toBeLessThan(2);
  });

  it.each<[string, Body]>([
    ['removes the first', (db) => credit(db, 2, 1)],
    ['rewrites it', (db) => db.unitOfWork(async (tx) => void ((await tx.lock(Meter, 1))!.credit += 1))],
  ])('stay a dead letter after a deploy that %s, until an operator discards it', async (_, deployed) => {
    expect(await job.play(async (db) => (await credit(db, 1, 1), credit(db, 2, 1)))).toBe('dead');
    job.use(deployed);
    expect([await job.retry(true), await done()]).toEqual(['dead', '0 0 1,0,0,0']);
    const [letter] = await job.deadLetters();
    expect(letter!.problem).toMatch(/made its commit.*idempotent: true/);
    expect(await suite.first.durable!.operator.discardDeadLetter(letter!.id)).toBe(true);
    expect([await job.drain(), await job.deadLetters()]).toEqual(['', []]);
  });

  it('are made by tasks that the one commit enqueues, at any crash', async () => {
    const endings = await endingsOfCrashes((db) =>
      db.unitOfWork((tx) => [1, 2, 3].map((id) => follow.enqueue(tx, id))),
    );
    expect(endings).toEqual(['0 0 1,1,1,0 0 dead']);
  });
});

it('a broken rule is a dead letter even if it is caught, and nothing more happens', async () => {
  const outcomes = await job.play(async (db) => {
    await debit(1);
    for (const effect of [() => debit(2), post, () => credit(db, 1, 1), () => collect.start(db, 2)])
      await effect().catch(String);
  });
  expect([outcomes, await done()]).toEqual(['dead', '1 0 0,0,0,0']);
  expect(await job.problem()).toMatch(/second time/);
});

describe('workflow.start', () => {
  it('starts one run, at any crash', async () => {
    const endings = await endingsOfCrashes(async (db) => (await debit(2), collect.start(db, 1)));
    expect(endings).toEqual(['2 0 1,0,0,0 0 dead']);
  });

  it.each<[string, Body]>([
    ['a failure', () => Promise.reject(later())],
    ['a commit', (db) => credit(db, 2, 1)],
    ['another start', (db) => collect.start(db, 2)],
    ['a cancel', (db) => collect.cancel(db, 'any')],
  ])('is the commit, so %s after it is a dead letter', async (_, next) => {
    expect(await job.play(async (db, context) => (await collect.start(db, 1), next(db, context)))).toBe(
      'dead',
    );
    expect([await job.problem(), await done()]).toEqual([
      expect.stringMatching(/made its commit/),
      '1 0 1,0,0,0',
    ]);
  });

  it('starts at most one of two runs that are asked for together', async () => {
    expect(await job.play((db) => Promise.all([collect.start(db, 1), collect.start(db, 2)]))).toBe('dead');
    await suite.app.skipTime('1m');
    expect(await done()).toMatch(/^(0 0 0,0|1 0 1,0|1 0 0,1),0,0$/);
  });

  it('counts too where its chosen id exists', async () => {
    await suite.app.run(() => collect.start(suite.app.db, 1, { id: 'known' }));
    const start = (db: Db) => collect.start(db, 1, { id: 'known' });
    expect(await job.play(start)).toBe('done');
    expect(await job.play(async (db) => (await start(db), credit(db, 2, 1)))).toBe('dead');
    expect(await done()).toBe('1 0 1,0,0,0');
  });

  it('does not count where the workflow refuses before it is stored', async () => {
    world.onRead = failing(1);
    const outcomes = await job.play(async (db) => {
      await expect(collect.start(db, 99)).rejects.toMatchObject({ code: 'NO_METER' });
      await bank.tariff(1);
      await credit(db, 2, 1);
    });
    expect([outcomes, await done()]).toEqual(['retrying done', '0 0 0,1,0,0']);
  });
});

describe("an operator's retry", () => {
  it('sends an unknown plain write again only with `resend`, and never one that was done', async () => {
    world.afterWrite = (what: unknown) => what === 'letter' && Promise.reject(new Error('The line is down.'));
    expect(await job.play(async (db) => (await debit(), await post(), credit(db, 1, 1)))).toBe('dead');
    world.afterWrite = () => {};
    expect([await job.retry(), await done()]).toEqual(['dead', '1 1 0,0,0,0']);
    expect([await job.retry(true), await done()]).toEqual(['done', '1 2 1,0,0,0']);
  });

  it('sends a refused write again', async () => {
    world.afterWrite = () => Promise.reject('closed');
    expect(await job.play(() => post())).toBe('dead');
    world.afterWrite = () => {};
    expect([await job.retry(), world.letters.length]).toEqual(['done', 2]);
  });

  it('ends as done when the task then commits and crashes', async () => {
    const frozen = gate();
    expect(await job.play(() => Promise.reject(new TypeError('A bug.')))).toBe('dead');
    job.use(async (db) => (await credit(db, 1, 1), frozen.pass()));
    const retried = job.retry();
    await frozen.reached;
    await suite.sql(`update breakwater.run set lease = gen_random_uuid(), leased_until = '-infinity'`);
    const outcomes = await job.drain();
    frozen.open();
    await retried;
    expect([outcomes, await done(), await job.deadLetters()]).toEqual(['done', '0 0 1,0,0,0', []]);
  });
});

describe('idempotent: true', () => {
  const anything = async (db: Db) => {
    for (const id of [1, 2]) await db.query('update meter set credit = 5 where id = $1', [id]);
    for (const id of [1, 1, 2]) await debit(id);
    await db.query('vacuum meter');
  };

  it('lets a task do anything, with the same keys in each attempt and no journal', async () => {
    await free.enqueue(changing(anything, anything));
    await suite.app.runTasks();
    expect(await suite.sql('select from breakwater.entry')).toEqual([]);
    expect([await free.drain(), await done()]).toEqual(['done', '3 0 5,5,0,0']);
  });

  it("lets a schedule do anything, with other keys in each tick, where app.runSchedule holds another to a task's rules", async () => {
    handle = anything;
    await expect(suite.app.runSchedule(nightly)).rejects.toThrow(/second commit.*idempotent: true/);
    expect(await done()).toBe('0 0 5,0,0,0');
    for (let round = 0; round < 2; round += 1) await suite.app.runSchedule(sweep);
    expect(await done()).toBe('6 0 5,5,0,0');
    expect(await suite.sql('select from breakwater.entry union all select from breakwater.run')).toEqual([]);
  });

  it("lets a webhook's handler do anything, where another is held to a task's rules", async () => {
    handle = anything;
    await suite.app.webhook(hooks[0]!, {});
    expect([await job.problem(), await done()]).toEqual([
      expect.stringMatching(/second commit/),
      '0 0 5,0,0,0',
    ]);
    await suite.app.webhook(hooks[1]!, {});
    expect([(await job.deadLetters()).length, await done()]).toEqual([1, '3 0 5,5,0,0']);
  });
});

describe('onExhausted', () => {
  const failAfterAll = async (db: Db) => (await debit(), await credit(db, 1, 1), Promise.reject(later()));

  it("has its own writes and its own commit, as the task's tenant", async () => {
    exhausted = async (db) => {
      await debit();
      await db.query('update meter set credit = credit + 10');
    };
    const work = async (db: Db) => (await debit(), await credit(db, 4, 1), Promise.reject(later()));
    expect(await job.play(work, suite.app.db.with({ settings: { 'app.tenant': 'b' } }))).toBe('dead');
    expect(await done()).toBe('2 0 0,0,0,11');
    expect([await job.retry(), await done()]).toEqual(['dead', '2 0 0,0,0,11']);
  });

  it('is held to the same rules', async () => {
    exhausted = async (db) => (await credit(db, 2, 1), credit(db, 3, 1));
    expect([await job.play(failAfterAll), await done()]).toEqual(['dead', '1 0 1,1,0,0']);
  });

  it('makes each of its effects once, at any crash, and is not called by a lease owner that was taken over', async () => {
    const failures: unknown[] = [];
    exhausted = async (db) => (await debit(2), credit(db, 2, 1));
    const fail = async () => (await debit(1), Promise.reject(new TypeError('A bug.')));
    expect(await endingsOfCrashes(fail)).toEqual(['2 0 0,1,0,0 1 dead']);

    exhausted = () => failures.push('called');
    expect(await endingsOfCrashes((db) => credit(db, 1, 1))).toEqual(['0 0 1,0,0,0 0 dead']);
    expect(failures).toEqual([]);
  });
});

describe('code that outlives its attempt', () => {
  function straggler(effect: (db: Db) => Promise<unknown>) {
    const held = gate();
    let result: Promise<unknown>;
    return {
      begin: (db: Db) => void (result ??= held.pass().then(() => effect(db))),
      finish: () => (held.open(), result),
    };
  }

  it.each<[string, (db: Db) => Promise<unknown>, string]>([
    ['commit', (db) => credit(db, 1, 1), '0 0 1,0,0,0'],
    ['write', () => post(), '0 1 0,0,0,0'],
    ['start', (db) => collect.start(db, 1), '1 0 1,0,0,0'],
  ])('makes its %s only if no repeat can follow', async (_, effect, books) => {
    const [failed, ended] = [straggler(effect), straggler(effect)];
    expect(await job.play(changing(failed.begin, ended.begin))).toBe('retrying done');
    await expect(failed.finish()).rejects.toThrow(/is over/);
    await ended.finish();
    expect(await done()).toBe(books);
  });

  it.each([0, 1, 2, 3, 4, 5, 6, 8, 12])(
    'loses no commit that comes %i promises after the last write',
    async (hops) => {
      let chain: Promise<unknown> | undefined;
      const outcomes = await job.play((db) => {
        chain = (async () => {
          await bank.post('letter');
          for (let hop = 0; hop < hops; hop += 1) await Promise.resolve();
          await credit(db, 1, 1);
        })();
      });
      await chain;
      expect([outcomes, await done()]).toEqual(['done', '0 1 1,0,0,0']);
    },
  );
});

describeOnPostgres('at two replicas', () => {
  it('tasks keep their leases while their own transactions fill the pool, and commit once', async () => {
    const held = gate();
    let running = 0;
    job.use((db) =>
      db.unitOfWork(async (tx) => {
        await tx.query(`insert into note values ('done')`);
        running += 1;
        await held.pass();
      }),
    );
    await suite.start(true, { DATABASE_BACKGROUND_POOL_SIZE: '2' });
    await suite.app.db.unitOfWork((tx) => [job.definition.enqueue(tx), job.definition.enqueue(tx)]);
    await until(() => running === 2);
    await suite.sql(
      `update breakwater.run set leased_until = now() + interval '1 second' where kind = 'task'`,
    );
    const renewed = `select from breakwater.run where kind = 'task' and leased_until > now() + interval '4 seconds'`;
    await until(async () => (await suite.sql(renewed)).length === 2);
    held.open();
    await until(async () => (await suite.sql(`select from breakwater.run where kind = 'task'`)).length === 0);
    expect([running, (await suite.sql('select from note')).length]).toEqual([2, 2]);
  });

  it('a task that was taken over commits nothing', async () => {
    const frozen = gate();
    let runs = 0;
    const other = await suite.start();
    await job.enqueue((db) =>
      db.unitOfWork(async (tx) => {
        await tx.query('insert into note values ($1)', [`run ${(runs += 1)}`]);
        if (runs === 1) await frozen.pass();
      }),
    );
    const first = suite.app.runTasks();
    await frozen.reached;
    await until(
      async () => (
        await suite.sql('update breakwater.run set leased_until = now()'),
        other.durable!.runTasks()
      ),
    );
    frozen.open();
    await first;
    expect(await suite.sql('select text from note')).toEqual([{ text: 'run 2' }]);
  });

  it("a schedule that dies after a plain write doesn't send it again, and each later tick starts afresh", async () => {
    const dead = gate();
    let runs = 0;
    handle = async (db) => {
      await post('reminder');
      if ((runs += 1) === 1) await dead.pass();
      await credit(db, 1, 1);
      if (runs === 3) await credit(db, 2, 1);
    };
    const [, { durable }] = [await suite.start(true), await suite.start(true)];
    await dead.reached;
    const lastRun = async () =>
      (await durable!.status()).schedules.find(({ name }) => name === 'nightly')!.lastRun;
    await until(
      async () => (
        await suite.sql('update breakwater.run set leased_until = now() where takes = 1'),
        lastRun()
      ),
    );
    dead.open();
    expect([runs, await done()]).toEqual([2, '0 1 1,0,0,0']);

    await durable!.operator.runScheduleNow('nightly');
    expect(await until(async () => (await lastRun())!.problem)).toMatch(/second commit/);
    expect(await done()).toBe('0 2 2,0,0,0');
  });
});
