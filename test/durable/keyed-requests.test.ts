import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { BreakwaterError, type Context, type Db, signal, unwrap, workflow } from 'breakwater';
import { bank, credit, failing, Meter, useBilling, world } from './billing.ts';
import { gate } from './engine.ts';

type Work = (db: Db, id: number) => unknown;

const collect = workflow('collect', async (run, meter: number) => {
  if (meter === 99) throw new BreakwaterError('NO_METER', 'There is no such meter.');
  await run.call('debit', () => bank.debit(meter));
});
const approved = signal<boolean>('approved');
const approval = workflow('approval', (run) => run.waitFor('approval', approved, { key: 'any' }));

let work: Work;
let [runs, requests] = [0, 0];
const resolve = async (id: number, db: Db) => ((runs += 1), String(await work(db, id)));

const suite = useBilling({
  workflows: [collect, approval],
  sdl: `
    type Visit { work: String }
    type Mutation { work(id: Int = 1): String, visits: [Visit!]!, byService: String }`,
  gateway: {
    caller: ({ sub, scope, org, mode, sessionId }: any) => ({
      id: sub,
      scopes: [scope],
      org,
      mode,
      sessionId,
    }),
    context({ db, caller: { org, mode } }: any) {
      const settings = {
        'app.tenant': org,
        ...(mode?.startsWith('traced') && { 'app.request': String((requests += 1)) }),
      };
      const own =
        mode === 'by hand' ? db : db.with({ settings, ...(mode === 'traced and named' && { tenant: org }) });
      return { db: own, service: () => resolve(1, own) };
    },
  },
  resolvers: {
    Visit: { work: (id: number, _: unknown, { db }: Context) => resolve(id, db) },
    Mutation: {
      work: (_: unknown, { id }: any, { db }: Context) => resolve(id, db),
      visits: () => [1, 2, 3],
      byService: (_: unknown, __: unknown, { service }: any) => service(),
    },
  },
});

const NO_TENANT = { mode: 'by hand' };

function send(
  fields = 'work',
  { id = 'member-1', scopes = [], key = 'key-1', ...claims }: any = { org: 'a' },
) {
  return suite.app.request(`mutation { ${fields} }`, {
    as: { id, scopes, claims },
    headers: { 'idempotency-key': key },
  });
}

function use(given: Work) {
  [work, runs] = [given, 0];
}

/** The answer's data or first error, and whether it was a stored one. */
async function ask(...request: Parameters<typeof send>) {
  const { code, data, headers } = await send(...request);
  return `${code ?? Object.values(data).join()}${headers.get('idempotent-replayed') ? ' again' : ''}`;
}

/** Leaves a request stuck after `first`, as if its replica had died. Gives a function that lets it go on. */
async function freezeAfter(first: Work, then: Work = () => 'thawed', claims?: object) {
  const frozen = gate();
  use(async (db, id) => (await first(db, id), await frozen.pass(), then(db, id)));
  const answer = ask('work', claims);
  await frozen.reached;
  expect(await ask('work', claims)).toBe('IDEMPOTENCY_KEY_IN_USE');
  await suite.sql(
    `update breakwater.run set lease = gen_random_uuid(), leased_until = now() where kind = 'request'`,
  );
  return () => (frozen.open(), answer);
}

const debit: Work = async (_, id) => unwrap(await bank.debit(id));
const post: Work = async (_, id) => unwrap(await bank.post(id));
const start: Work = async (db, id) => (await collect.start(db, id)).status;
const topUp: Work = async (db, id) => (await credit(db, id, 1)).credit;
const thenRead =
  (first: Work): Work =>
  async (db, id) =>
    `${String(await first(db, id))} ${await bank.tariff(id)}`;
const done = async () =>
  [world.debits.length, world.letters.length, (await suite.credits()).join()].join(' ');
const cleanUp = () => suite.app.runSchedule('breakwater.clean-up');

describe('a key', () => {
  it('gives a repeat the first answer, belongs to one request of one caller, and lasts a day', async () => {
    use(topUp);
    expect([await ask(), await ask(), await ask('other: work')]).toEqual([
      '1',
      '1 again',
      'IDEMPOTENCY_KEY_REUSED',
    ]);
    expect(await ask('work', { id: 'member-2', org: 'a' })).toBe('2');
    await suite.app.skipTime('25h');
    expect(await ask('other: work')).toBe('3');
  });

  it('is freed after a day, with all that its request had stored', async () => {
    use(thenRead(post));
    world.onRead = failing(1);
    await ask();
    await suite.app.skipTime('25h');
    expect([await ask(), world.letters.length]).toEqual(['posted 7', 2]);
  });

  it('is freed by an outage before anything was done', async () => {
    use((_, id) => bank.tariff(id));
    world.onRead = failing(1);
    expect([await ask(), await ask('other: work')]).toEqual(['UPSTREAM_UNAVAILABLE', '7']);
  });

  it('lasts as long as the runs that its request has started, and the clean-up then deletes it', async () => {
    use(start);
    expect(await ask()).toBe('done');
    await suite.app.skipTime('2d');
    expect(await ask()).toBe('done again');
    await cleanUp();
    expect(await ask()).toBe('done again');
    await suite.app.skipTime('29d');
    for (let round = 0; round < 2; round += 1) await cleanUp();
    expect(await suite.sql('select from breakwater.run union all select from breakwater.entry')).toEqual([]);
    // The same request under the same key sends the same upstream key, which this bank has forgotten by now.
    const [first] = world.debits.splice(0);
    expect([await ask(), world.debits]).toEqual(['done', [first]]);
  });

  it('that outlives one of its runs for the sake of another does not start that one anew', async () => {
    use(thenRead(async (db, id) => (await start(db, id), (await approval.start(db)).status)));
    world.onRead = failing(1);
    expect(await ask()).toBe('UPSTREAM_UNAVAILABLE');
    await suite.app.skipTime('31d');
    for (let round = 0; round < 2; round += 1) await cleanUp();
    expect(await suite.sql(`select from breakwater.run where name = 'collect'`)).toEqual([]);
    expect([await ask(), runs]).toEqual(['OUTCOME_UNKNOWN', 1]);
  });
});

describe('a request whose effects all have names runs again after an outage', () => {
  const EFFECTS: [string, Work, string, string][] = [
    ['plain writes', post, 'posted 7', '0 3'],
    ['idempotent writes', debit, 'debited 7', '3 0'],
    ['starts', start, 'done 7', '3 0'],
  ];

  it.each(EFFECTS)('with %s in the items of a list', async (name, effect, value, counts) => {
    use(thenRead(effect));
    // An operation is interpreted at first, and compiled from its fourth request on.
    const fields = `visits { work ${name.replace(' ', '_')}: __typename }`;
    world.onRead = failing(4, 2);
    for (let request = 0; request < 4; request += 1) expect(await ask(fields)).toBe('UPSTREAM_UNAVAILABLE');
    expect((await send(fields)).data.visits).toMatchObject([1, 2, 3].map(() => ({ work: value })));
    expect([await ask(fields), await done()]).toEqual([expect.stringMatching(/again$/), `${counts} 0,0,0,0`]);
  });

  it.each(EFFECTS)('with %s in aliases and a service of the context', async (_, effect, value, counts) => {
    use(thenRead(effect));
    const fields = 'a: work b: work byService';
    world.onRead = failing(1);
    expect([await ask(fields), await ask(fields)]).toEqual([
      'UPSTREAM_UNAVAILABLE',
      [value, value, value].join(),
    ]);
    expect(await done()).toBe(`${counts} 0,0,0,0`);
  });

  it('and its queries stay live and count for nothing', async () => {
    use(thenRead(async (db) => (await db.query<any>('select credit from meter where id = 1;'))[0].credit));
    world.onRead = failing(1);
    await ask();
    await suite.sql('update meter set credit = 5');
    expect(await ask()).toBe('5 7');
  });

  it("and one item's commit waits for another item to ask for its write again", async () => {
    const tried = gate();
    use((db, id) => (id === 1 ? bank.tariff(id) : post(db, id)));
    world.onRead = failing(1);
    await ask('visits { work }');
    use(async (db, id) => {
      if (id > 1) return (await tried.reached, await db.query('select 1'), post(db, id));
      return db.unitOfWork(async (tx) => (((await tx.get(Meter, 1))!.credit += 1), void tried.pass()));
    });
    expect([(await send('visits { work }')).errors, await done()]).toEqual([undefined, '0 2 1,0,0,0']);
  });

  it('and a workflow that refused before it was stored binds nothing', async () => {
    use(thenRead((db) => collect.start(db, 99).catch(String)));
    world.onRead = failing(1);
    await ask();
    use(start);
    expect(await ask()).toBe('done');
  });
});

describe('a write of unknown outcome', () => {
  it.each<[string, Work]>([
    ['throws', debit],
    [
      'answers in spite of it',
      async (_, id) => ((await bank.debit(id)).kind === 'done' ? 'debited' : 'perhaps'),
    ],
  ])('is settled by a repeat if it is idempotent, where the resolver %s', async (_, given) => {
    use(given);
    world.afterWrite = failing(2);
    for (let request = 0; request < 2; request += 1) expect(await ask()).not.toMatch(/debited|again/);
    expect([await ask(), world.debits.length]).toEqual(['debited', 1]);
  });

  it('stays unknown if it is plain, and is not sent again', async () => {
    use(post);
    world.afterWrite = failing(1);
    expect([await ask(), await ask(), world.letters.length]).toEqual([
      'OUTCOME_UNKNOWN',
      'OUTCOME_UNKNOWN again',
      1,
    ]);
  });
});

describe('any other answer is stored', () => {
  it.each<[string, Work, string]>([
    ['a refusal', () => Promise.reject(new BreakwaterError('FORBIDDEN', 'No.')), 'FORBIDDEN'],
    ['a bug', () => Promise.reject(new TypeError('A bug.')), 'INTERNAL_SERVER_ERROR'],
  ])('such as %s', async (_, given, code) => {
    use(given);
    expect([await ask(), await ask(), runs]).toEqual([code, `${code} again`, 1]);
  });

  it('such as an outage after a commit, so a repeat gives no id that was never stored', async () => {
    use(
      thenRead((db, _, id = randomUUID()) => db.query('insert into note values ($1)', [id]).then(() => id)),
    );
    world.onRead = failing(1);
    expect([await ask(), await ask()]).toEqual(['UPSTREAM_UNAVAILABLE', 'UPSTREAM_UNAVAILABLE again']);
    expect(await suite.sql('select from note')).toHaveLength(1);
  });
});

describe('a key restricts nothing, but a request never runs again after', () => {
  const twice =
    (effect: Work): Work =>
    async (db, id) => (await effect(db, id), effect(db, id));
  const sql =
    (text: string): Work =>
    (db) =>
      db.query(text);

  it.each<[string, Work, string]>([
    ['commits and then a write', async (db, id) => (await twice(topUp)(db, id), post(db, id)), '0 1 2,0,0,0'],
    ['a second use of a plain write', twice(post), '0 2 0,0,0,0'],
    ['a second use of an idempotent write', twice(debit), '2 0 0,0,0,0'],
    ['a second start of a workflow', twice(start), '2 0 0,0,0,0'],
    ['VACUUM', sql('vacuum meter'), '0 0 0,0,0,0'],
    ['a CALL that commits', sql('call add_and_commit()'), '0 0 1,0,0,0'],
    ['SQL with its own COMMIT', sql('begin; select add_credit(1); commit'), '0 0 1,0,0,0'],
  ])('%s, and a repeat hears that the answer was lost', async (_, effects, books) => {
    await suite.sql(
      'create or replace procedure add_and_commit() language plpgsql as $$ begin perform add_credit(1); commit; end $$',
    );
    const thaw = await freezeAfter(effects, undefined, NO_TENANT);
    for (let request = 0; request < 2; request += 1) {
      const { code, errors } = await send('work', NO_TENANT);
      expect([code, errors![0]!.message]).toEqual(['OUTCOME_UNKNOWN', expect.stringMatching(/applied some/)]);
    }
    await thaw();
    expect([runs, await done()]).toEqual([1, books]);
  });

  it('SQL that commits and then meets an outage', async () => {
    const outage = `do $$ begin raise sqlstate '57014'; end $$`;
    use(sql(`begin; select add_credit(1); commit; ${outage}`));
    for (let request = 0; request < 2; request += 1) await ask('work', NO_TENANT);
    expect([runs, await done()]).toEqual([1, '0 0 1,0,0,0']);
  });
});

describe('a frozen first request', () => {
  it.each<[string, Work, string]>([
    ['commit', topUp, '0 1 1,0,0,0'],
    ['write', debit, '1 1 0,0,0,0'],
    ['start', start, '1 1 0,0,0,0'],
  ])('makes no %s once it has been taken over', async (_, effect, books) => {
    const thaw = await freezeAfter(post, effect);
    use(async (db, id) => (await post(db, id), effect(db, id)));
    const second = await ask();
    expect([await thaw(), await ask(), await done()]).toEqual([
      'IDEMPOTENCY_KEY_IN_USE',
      `${second} again`,
      books,
    ]);
  });

  it('shares the run that it has started with its repeat', async () => {
    const ids: string[] = [];
    const starting: Work = async (db, id) => ids.push((await collect.start(db, id)).id);
    const thaw = await freezeAfter(starting);
    use(starting);
    await ask();
    await thaw();
    expect([ids, world.debits.length]).toEqual([[ids[0], ids[0]], 1]);
  });
});

describe('a repeat that takes another path does nothing new and denies nothing', () => {
  const both: Work = async (db, id) => (await post(db, id), start(db, id));

  it.each<[string, Work]>([
    ['returns early', () => 'nothing to do'],
    ['fails early', () => Promise.reject(new BreakwaterError('FORBIDDEN', 'No.'))],
    ['writes with other input, and catches the error', (_, id) => bank.post(id + 1).catch(String)],
    ['starts with other input', async (db, id) => (await post(db, id), start(db, id + 1))],
    ['commits first', topUp],
    ['asks for a new write first', debit],
  ])('where it %s', async (_, other) => {
    use(thenRead(both));
    world.onRead = failing(1);
    await ask();
    use(other);
    expect([await ask(), await done()]).toEqual(['OUTCOME_UNKNOWN', '1 1 0,0,0,0']);
    use(both);
    expect([await ask(), await done()]).toEqual(['done', '1 1 0,0,0,0']);
  });

  it('where a later root field takes up the write that an earlier one has left out', async () => {
    const fields = 'a: work b: work(id: 2)';
    use((db, id) => (id === 1 ? post(db, 1) : bank.tariff(id)));
    world.onRead = failing(1);
    await ask(fields);
    use((db, id) => id === 2 && post(db, 1));
    expect([await ask(fields), world.letters]).toEqual(['OUTCOME_UNKNOWN', [1]]);
  });
});

describe("a key's owner", () => {
  const topUpOwn: Work = async (db) =>
    (await db.query<any>('update meter set credit = credit + 1 where id in (1, 4) returning id'))[0].id;

  it.each([undefined, 'traced and named'])('is one caller in one tenant (%s)', async (mode) => {
    use(topUpOwn);
    const answers = [];
    for (const org of ['a', 'b', 'a', 'b'])
      answers.push(await ask('work', { org, mode, sessionId: randomUUID() }));
    expect([answers, await suite.credits()]).toEqual([
      ['1', '4', '1 again', '4 again'],
      [1, 0, 0, 1],
    ]);
  });

  it("without a tenant is neither served nor shown the answer where the caller's own fields differ", async () => {
    use(thenRead(post));
    world.onRead = failing(1);
    const answers = [];
    for (const sessionId of [1, 2, 1, 2, 1])
      answers.push(await ask('work', { ...NO_TENANT, sessionId, scopes: [randomUUID()] }));
    expect([answers, runs]).toEqual([
      ['UPSTREAM_UNAVAILABLE', 'OUTCOME_UNKNOWN', 'posted 7', 'OUTCOME_UNKNOWN', 'posted 7 again'],
      2,
    ]);
  });

  it('is refused where the settings differ with each request, rather than served twice', async () => {
    use(topUp);
    const claims = { org: 'a', mode: 'traced', exp: 4_000_000_000, iat: 1 };
    await send('work', claims);
    expect([(await send('work', claims)).errors?.length, runs]).toEqual([1, 1]);
  });
});
