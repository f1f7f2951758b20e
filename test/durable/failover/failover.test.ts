// One real failover for each way of reaching the database. Every case goes through it, and the providers' ledger judges.
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Shutdown } from '../../../src/app/shutdown.ts';
import { startPooler } from '../../deploy/pooler.ts';
import { startPostgresCluster, startStandby } from '../../support/postgres-cluster.ts';
import { describeWithOwnCluster } from '../../support/postgres.ts';
import { sql } from '../../support/sql.ts';
import { startTcpProxy } from '../../support/tcp-proxy.ts';
import { describeWithProgram } from '../../support/programs.ts';
import { until } from '../../support/until.ts';
import { gate } from '../engine.ts';
import { type Club, GIVE_UP_AFTER_MS, outside, startClub } from './club.ts';
import { type Providers, startProviders } from './providers.ts';
import { cutOff, expireLeases } from './servers.ts';

const ORDERS = ['order-1', 'order-2', 'order-3'];

/** The standby knows these runs up to their gate. */
const AT_A_GATE = {
  'no-intents': 'gate pay parcel stamp',
  'in-flight': 'gate parcel gate2 pay',
  'late-parcel': 'gate parcel',
  parent: 'gate child',
  captain: 'gate crew',
  'sent-letter': 'gate letter',
  'unsent-letter': 'gate gate2 letter',
  delegator: 'gate delegate',
  cancelled: 'gate parcel pay',
  'cancelled-unsent': 'gate pay gate2 parcel',
  overdue: 'gate pay parcel',
  reminder: 'gate remind',
};
const JOBS_AT_A_GATE = {
  'job-stamp': 'gate stamp',
  'job-letter': 'gate letter',
  'job-pay': 'gate pay',
  'job-enqueue': 'gate enqueue',
  'job-delegate': 'gate delegate',
  'job-start': 'gate start',
};
/** The standby knows their intent for the first bank, which then turns them away. */
const TURNED_AWAY = ['moved-on', 'job-moved-on'];

function failoverSuite(pgbouncer?: string) {
  const cleanUp = new Shutdown();
  let providers: Providers;
  let club: Club;
  let unaware: Club[];
  let url: string;
  let before: Awaited<ReturnType<Club['status']>>;
  let lookUpsBefore: unknown[];
  let orderIds: string[];
  const placeOrders = () =>
    Promise.all(ORDERS.map(async (who) => (await club.request('start', who, 'note pay parcel')).data.start));

  beforeAll(async () => {
    providers = await startProviders();
    cleanUp.defer(providers.stop);
    const primary = await startPostgresCluster({ fsync: 'off' });
    cleanUp.defer(() => primary.destroy());
    await sql(primary.url, 'create role club login');
    await sql(primary.url, 'create database club owner club');
    const standby = await startStandby(primary.port, { fsync: 'off' });
    cleanUp.defer(() => standby.destroy());
    const address = await startTcpProxy(primary.port);
    cleanUp.defer(address.close);
    url = `postgres://club@127.0.0.1:${standby.port}/club`;
    const direct = `postgres://club@127.0.0.1:${address.port}/club`;
    const DATABASE_URL = pgbouncer ? await startPooler(pgbouncer, new URL(direct), cleanUp) : direct;
    const start = (workers = true) => startClub({ ...providers.environment, DATABASE_URL }, workers);
    club = await start();
    cleanUp.defer(() => club.stop());
    unaware = [await start(false), await start(false)];
    for (const { stop } of unaware) cleanUp.defer(stop);

    // What the standby gets.
    const [cut, failedOver] = [gate(), gate()];
    cleanUp.defer(() => (cut.open(), failedOver.open()));
    const held = new Set<string>();
    let northIsDown = true;
    outside.crew = ['ann', 'bob', 'ann'];
    outside.gate = (who, step) => (held.add(`${who} ${step}`), (step === 'gate' ? cut : failedOver).pass());
    providers.before = async ({ provider, what, who }) => {
      if (provider !== 'north' || what !== 'pay' || !northIsDown || who.startsWith('paid')) return undefined;
      held.add(who);
      await cut.pass();
      return 503;
    };
    for (const who of ['paid-refunded', 'paid-waiting']) await club.start(who, 'pay wait parcel');
    await club.start('sleeper', 'sleep letter delegate');
    for (const [who, steps] of Object.entries(AT_A_GATE)) await club.enqueue(who, steps);
    for (const [who, steps] of Object.entries(JOBS_AT_A_GATE)) await club.enqueueJob(who, steps);
    await club.enqueue('moved-on', 'pay');
    await club.enqueueJob('job-moved-on', 'pay');
    await club.enqueueJob('job-later', 'letter', 3_600_000);
    await club.collectDues();
    const halfKnown = club.request('act', 'half-known', 'gate letter');
    const atGates = [...Object.keys({ ...AT_A_GATE, ...JOBS_AT_A_GATE }), 'half-known', 'dues'];
    await until(() => held.size === atGates.length + TURNED_AWAY.length);
    await cutOff(standby, primary);

    // What it never gets.
    cut.open();
    await halfKnown;
    orderIds = await placeOrders();
    await club.duesCollected();
    for (const who of ['chosen', 'unaware-id']) await club.start(who, 'pay parcel');
    await club.request('start', 'unaware-key', 'pay parcel');
    await club.start('refunded', 'pay wait');
    await club.cancel('refunded');
    await club.request('act', 'direct', 'stamp');
    await club.request('act', 'enqueuer', 'enqueue');
    await club.cancel('paid-refunded');
    await until(() =>
      ['in-flight', 'unsent-letter', 'cancelled-unsent'].every((who) => held.has(`${who} gate2`)),
    );
    for (const who of [...atGates, ...TURNED_AWAY, 'enqueuer'])
      if (!held.has(`${who} gate2`) && who !== 'reminder') await club.ending(who);
    before = await club.status();
    lookUpsBefore = providers.calls.filter(({ what }) => what === 'find' || what === 'list');

    // This parcel is still on its way at the failover, and arrives just before giveUpAfter has passed.
    const late = providers.ledger.findIndex(({ who }) => who === 'late-parcel');
    const onItsWay = providers.ledger.splice(late, 1);
    providers.before = async ({ who, what }) => {
      if (who !== 'late-parcel') return;
      const [{ at }] = await sql(url, `select losses->0->'noticedAt' as at from breakwater.identity`);
      if (what === 'parcel' || Date.now() > at + GIVE_UP_AFTER_MS - 100)
        providers.ledger.push(...onItsWay.splice(0));
    };
    northIsDown = false;
    outside.crew = ['bob', 'cyd', 'ann', 'ann'];
    outside.gate = () => {};

    await standby.promote();
    await sql(
      url,
      `update breakwater.run set cancelled = true where reference like 'cancelled%';
       update breakwater.run set deadline_at = now() where reference = 'overdue'`,
    );
    await expireLeases(url);
    if (!pgbouncer) {
      // Its workers stop first, so that the runs at the second gate go no further.
      const stopped = club.durable.stop();
      failedOver.open();
      await stopped.then(club.stop);
    }
    address.pointAt(standby.port);
    await primary.crash();
    failedOver.open();
    if (!pgbouncer) club = await start();
    await until(async () => (await club.status().catch(() => undefined))?.lastLoss);
  });
  afterAll(() => cleanUp.run());

  it('asks the providers nothing extra in normal times', () => {
    expect(lookUpsBefore).toEqual([]);
    expect(before).toMatchObject({ hold: null, lastLoss: null });
  });

  it('says what happened, and how much time may be missing', async () => {
    const { hold, lastLoss } = await club.status();
    expect([hold, lastLoss!.kind]).toEqual([null, 'failover']);
    const [{ createdAt }] = await sql(
      url,
      `select created_at as "createdAt" from breakwater.run where reference = 'moved-on'`,
    );
    expect(Date.parse(lastLoss!.missingSince)).toBeGreaterThanOrEqual(createdAt.getTime() - 1_000);
    expect(lastLoss!.missingSince < lastLoss!.noticedAt).toBe(true);
    expect(club.logs.filter((line) => line.includes('After a failover'))).toHaveLength(1);
  });

  it('sends a write that is not found only once giveUpAfter has passed since it noticed', async () => {
    let sentAt = 0;
    const { before: others } = providers;
    providers.before = (call) => {
      if (call.who === 'new' && call.what === 'parcel') sentAt = Date.now();
      return others(call);
    };
    await club.start('new', 'parcel');
    expect([await club.ending('new'), providers.of('new')]).toEqual(['done', ['parcel post']]);
    const { noticedAt } = (await club.status()).lastLoss!;
    expect(sentAt).toBeGreaterThanOrEqual(Date.parse(noticedAt) + GIVE_UP_AFTER_MS - 5);
  });

  it('gives forgotten keyed requests the workflows that they had, and charges none again', async () => {
    expect(await placeOrders()).toEqual(orderIds);
    for (const who of ORDERS)
      expect([await club.ending(who), providers.of(who)]).toEqual(['done', ['pay south', 'parcel post']]);
  });

  it('repeats nothing of a forgotten workflow with a chosen id', async () => {
    expect(await club.runsOf('chosen')).toEqual([]);
    await club.start('chosen', 'pay parcel');
    expect([await club.ending('chosen'), providers.of('chosen')]).toEqual([
      'done',
      ['pay south', 'parcel post'],
    ]);
  });

  it('leaves a forgotten workflow undone that had been undone', async () => {
    await club.start('refunded', 'pay wait');
    expect([await club.ending('refunded'), providers.of('refunded')]).toEqual([
      'undone',
      ['pay south', 'refund south'],
    ]);
  });

  it('lets a replica that has not noticed yet send nothing, and notice by its next commit', async () => {
    const [byId, byKey] = unaware as [Club, Club];
    await until(() => byId.start('unaware-id', 'pay parcel').catch(() => undefined));
    await until(async () => {
      await expireLeases(url, 'request');
      return !(await byKey.request('start', 'unaware-key', 'pay parcel')).errors;
    });
    for (const who of ['unaware-id', 'unaware-key'])
      expect([await club.ending(who), providers.of(who)]).toEqual(['done', ['pay south', 'parcel post']]);
  });

  it("doesn't repeat the plain write of a schedule that was started by hand", async () => {
    await club.duesCollected();
    expect(providers.of('dues')).toEqual(['letter post']);
  });

  it("sends a forgotten request's direct write with the key that it had", async () => {
    expect((await club.request('act', 'direct', 'stamp')).data).toEqual({ act: 'done' });
    expect([providers.callsOf('direct'), providers.of('direct')]).toEqual([
      ['stamp', 'stamp'],
      ['stamp post'],
    ]);
  });

  it('repeats nothing of a workflow that a forgotten request had enqueued', async () => {
    await club.request('act', 'enqueuer', 'enqueue');
    expect([await club.ending('enqueuer'), providers.of('enqueuer')]).toEqual(['done', ['pay south']]);
  });

  it('tells the client of a request that is known without its plain write that nobody knows the outcome', async () => {
    for (let repeat = 0; repeat < 2; repeat += 1)
      expect((await club.request('act', 'half-known', 'gate letter')).code).toBe('OUTCOME_UNKNOWN');
    expect(providers.of('half-known')).toEqual(['letter post']);
  });

  it.each([
    ['adopts writes at any provider', 'no-intents', 'done', ['pay south', 'parcel post', 'stamp post']],
    ['adopts a write at another provider than its intent names', 'moved-on', 'done', ['pay south']],
    ['drops what a running workflow remembers', 'in-flight', 'done', ['parcel post', 'pay north']],
    ['waits for a write that was on its way', 'late-parcel', 'done', ['parcel post']],
    ['gives a child the id that it had', 'parent', 'done done', ['pay south', 'parcel post']],
    ['notices an undo that was lost', 'paid-refunded', 'undone', ['pay north', 'refund north']],
    [
      'undoes what a cancelled run had sent',
      'cancelled',
      'undone',
      ['parcel post', 'pay south', 'refund south'],
    ],
    ['sends nothing new for a cancelled run', 'cancelled-unsent', 'undone', ['pay south', 'refund south']],
    [
      'ends a run as done that had finished before its deadline',
      'overdue',
      'done',
      ['pay south', 'parcel post'],
    ],
    ["parks a workflow's plain write", 'sent-letter', 'parked', ['letter post']],
    ['parks the plain write of what a workflow enqueues again', 'delegator', 'done parked', ['letter post']],
    ["sends a task's write with the key that it had", 'job-stamp', '', ['stamp post']],
    ["parks a task's plain write", 'job-letter', 'parked', ['letter post']],
    ["parks a task's write that either provider may have", 'job-pay', 'parked', ['pay south']],
    ['does so too where the intent names the other provider', 'job-moved-on', 'parked', ['pay south']],
    ["gives a task's workflow the id that it had", 'job-enqueue', 'done', ['pay south']],
    ['parks the plain write of what a task enqueues again', 'job-delegate', 'parked', ['letter post']],
    ['parks the plain write of what a task starts again', 'job-start', 'parked', ['letter post']],
  ])('%s', async (_, who, ending, ledger) => {
    expect([await club.ending(who), providers.of(who)]).toEqual([ending, ledger]);
  });

  it('knows what a step enqueues by its payload and its count, and not by its position', async () => {
    expect(await club.ending('captain')).toBe('done');
    const stamps = ['ann', 'bob', 'cyd'].map((member) => providers.of(`captain/${member}`).length);
    expect(stamps).toEqual([2, 1, 1]);
  });

  it('lets a workflow whose finished call still stands go on', async () => {
    await until(() => providers.callsOf('paid-waiting').includes('find'));
    await club.approve('paid-waiting');
    expect([await club.ending('paid-waiting'), providers.of('paid-waiting')]).toEqual([
      'done',
      ['pay north', 'parcel post'],
    ]);
  });

  it("follows an operator's word about a plain write", async () => {
    const { operator } = club.durable;
    expect(await club.ending('unsent-letter')).toBe('parked');
    const [[sent], [unsent], [letter]] = await Promise.all(
      ['sent-letter', 'unsent-letter', 'job-letter'].map(club.runsOf),
    );
    for (const { problem } of [sent!, letter!]) expect(problem).toMatch(/forgotten in its failover/);
    await operator.resolveWorkflow(sent!.id, 'done');
    await operator.resolveWorkflow(unsent!.id, 'not-done');
    for (const who of ['sent-letter', 'unsent-letter'])
      expect([await club.ending(who), providers.of(who)]).toEqual(['done', ['letter post']]);

    await operator.retryDeadLetter(letter!.id);
    expect([await club.ending('job-letter'), providers.of('job-letter').length]).toEqual(['parked', 1]);
    await operator.retryDeadLetter(letter!.id, { resend: true });
    expect([await club.ending('job-letter'), providers.of('job-letter').length]).toEqual(['done', 2]);
  });

  it('runs the reconciliations at once', async () => {
    const listed = () => providers.calls.flatMap(({ what, provider }) => (what === 'list' ? provider : []));
    await until(() => new Set(listed()).size >= 2, 30_000);
    expect(new Set(listed())).toEqual(new Set(['north', 'south']));
  });

  it('looks nothing up for a new run without a key or a chosen id', async () => {
    await club.request('start', 'unkeyed', 'pay letter', false);
    expect([await club.ending('unkeyed'), providers.callsOf('unkeyed')]).toEqual(['done', ['pay', 'letter']]);
  });

  it('sends plain writes that were not due before the failover', async () => {
    await club.durable.testDriver.skipTime(2 * 3_600_000);
    expect([await club.ending('job-later'), providers.of('job-later')]).toEqual(['', ['letter post']]);
    expect([await club.ending('reminder'), providers.of('reminder')]).toEqual(['done', ['letter post']]);
    expect([await club.ending('sleeper'), providers.of('sleeper').length]).toEqual(['done', 2]);
  });

  it('looks before sending in new runs for 24 hours, and no longer', async () => {
    await club.durable.testDriver.skipTime(21 * 3_600_000);
    await club.start('hour-23', 'pay');
    expect(providers.callsOf('hour-23')).toEqual(['find', 'find', 'pay']);
    await club.durable.testDriver.skipTime(3_600_000);
    await club.start('hour-24', 'pay');
    expect(providers.callsOf('hour-24')).toEqual(['pay']);
  });
}

describeWithOwnCluster('after a failover to a standby that is behind, under an ordinary role', () => {
  describe('a replica that restarts', () => failoverSuite());
  describeWithProgram('pgbouncer', 'pgbouncer', 'a replica that stays up behind PgBouncer', failoverSuite);
});
