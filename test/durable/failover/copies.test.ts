// Copies, restores and crashes: what is held, and what must not be.
import { execFile } from 'node:child_process';
import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { act } from '../../../src/admin/actions.ts';
import { noticesOf } from '../../../src/admin/status/notices.ts';
import { Shutdown } from '../../../src/app/shutdown.ts';
import {
  findPostgresBinaries,
  type PostgresCluster,
  startPostgresCluster,
  startStandby,
} from '../../support/postgres-cluster.ts';
import { describeWithOwnCluster } from '../../support/postgres.ts';
import { sql } from '../../support/sql.ts';
import { until } from '../../support/until.ts';
import { gate } from '../engine.ts';
import { type Club, outside, startClub } from './club.ts';
import { type Providers, startProviders } from './providers.ts';
import { cutOff, expireLeases } from './servers.ts';

const UNTOUCHED = { hold: null, lastLoss: null };

let cleanUp: Shutdown;
let providers: Providers;
beforeEach(async () => {
  cleanUp = new Shutdown();
  providers = await startProviders();
  cleanUp.defer(providers.stop);
  outside.gate = () => {};
});
afterEach(() => cleanUp.run());

async function start(environment: Record<string, string>) {
  const club = await startClub({ ...providers.environment, ...environment });
  cleanUp.defer(club.stop);
  return club;
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-copies-'));
  cleanUp.defer(() => rmSync(folder, { recursive: true }));
  return folder;
}

it('takes an embedded database for the same one after a restart in another folder', async () => {
  const folder = temporaryFolder();
  const first = await start({ DATA_DIR: join(folder, 'here') });
  await first.start('mover', 'pay wait letter');
  await first.stop();
  renameSync(join(folder, 'here'), join(folder, 'there'));

  const club = await start({ DATA_DIR: join(folder, 'there') });
  await club.approve('mover');
  expect([await club.ending('mover'), providers.callsOf('mover')]).toEqual(['done', ['pay', 'letter']]);
  expect(await club.status()).toMatchObject(UNTOUCHED);
});

describeWithOwnCluster('on a server whose commits do not wait for the disk', () => {
  let server: PostgresCluster;
  beforeAll(async () => {
    // Left to itself, this server writes its log only every ten seconds.
    server = await startPostgresCluster({ synchronous_commit: 'off', wal_writer_delay: '10s', fsync: 'off' });
  });
  afterAll(() => server.destroy());

  const urlOf = ({ port }: PostgresCluster, name: string) => `postgres://postgres@127.0.0.1:${port}/${name}`;
  async function createDatabase(name: string) {
    await sql(server.url, `create database ${name}`);
    return urlOf(server, name);
  }
  const runProgram = (name: string, ...args: string[]) =>
    promisify(execFile)(join(findPostgresBinaries()!, name), args);

  /** Leaves a payout and a letter that are due, and a paid voyage that waits. It takes none of them. */
  async function storeWork(DATABASE_URL: string, environment = {}) {
    const club = await start({ DATABASE_URL, BACKGROUND_WORK: 'false', ...environment });
    await club.start('waiting', 'pay wait parcel');
    await club.enqueue('payout', 'pay');
    await club.enqueueJob('notice', 'letter');
    return club;
  }

  /** A new task shows that the replica's workers have been past the stored runs, which are older. */
  async function expectHeld(club: Club, reason: RegExp) {
    const calls = providers.calls.length;
    expect(await club.status()).toMatchObject({ hold: { reason: expect.stringMatching(reason) } });
    expect(club.logs.join()).toMatch(/are held.*confirm-live/);
    await club.cancel('waiting');
    const admin = { runtime: club.app.runtime, durable: club.durable } as never;
    expect(await act(admin, 'run-schedule', { name: 'dues' }, 'test')).toEqual({
      tone: 'warn',
      message: expect.stringMatching(/does nothing until.*confirm-live/),
    });
    await club.enqueueJob('new-job', 'letter');
    expect((await club.request('start', 'new-order', 'pay letter delegate')).errors).toBeUndefined();
    expect([await club.ending('new-job'), await club.ending('new-order')]).toEqual(['', 'done']);
    expect(providers.of('new-order')).toEqual(['pay north', 'letter post', 'letter post']);
    expect(providers.calls.slice(calls).filter(({ who }) => !who?.startsWith('new-'))).toEqual([]);
  }

  it('keeps every intent through a crash', async () => {
    const DATABASE_URL = await createDatabase('crash');
    const first = await start({ DATABASE_URL });
    await sql(server.url, 'checkpoint');
    const members = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
    const order = (club: Club) =>
      Promise.all(members.map((who) => club.request('start', who, 'note pay letter')));
    const answers = (await order(first)).map(({ data }) => data);
    // The crash comes while the provider has this letter, and has not answered.
    const answering = gate();
    providers.before = answering.pass;
    const unanswered = first.request('act', 'cut-short', 'letter');
    await answering.reached;
    await server.crash();
    answering.open();
    await unanswered;
    await server.start();
    await first.stop();
    await expireLeases(DATABASE_URL);

    const club = await start({ DATABASE_URL });
    expect((await order(club)).map(({ data }) => data)).toEqual(answers);
    expect((await club.request('act', 'cut-short', 'letter')).code).toBe('OUTCOME_UNKNOWN');
    for (const who of members) expect(providers.callsOf(who)).toEqual(['pay', 'letter']);
    expect(providers.callsOf('cut-short')).toEqual(['letter']);
    expect(await club.status()).toMatchObject(UNTOUCHED);
  });

  it('leaves stored work to other replicas where BACKGROUND_WORK is off', async () => {
    const DATABASE_URL = await createDatabase('idle');
    const idle = await storeWork(DATABASE_URL);
    expect((await idle.request('start', 'order', 'pay')).errors).toBeUndefined();
    expect(await idle.status()).toMatchObject({ ...UNTOUCHED, backgroundWork: false });
    await idle.stop();
    expect(providers.calls.map(({ who }) => who)).toEqual(['waiting', 'order']);

    const club = await start({ DATABASE_URL });
    expect([await club.ending('payout'), await club.ending('notice')]).toEqual(['done', '']);
    expect([providers.callsOf('payout'), providers.callsOf('notice')]).toEqual([['pay'], ['letter']]);
  });

  it('holds what a restored dump has stored, and goes on as after a failover once it is confirmed', async () => {
    const [liveUrl, copyUrl] = [await createDatabase('live'), await createDatabase('copy')];
    const before = await storeWork(liveUrl);
    await before.start('approved-later', 'pay wait parcel');
    const begun = gate();
    outside.gate = begun.pass;
    const unfinished = before.request('act', 'unfinished', 'gate stamp');
    await begun.reached;
    const dump = join(temporaryFolder(), 'dump');
    await runProgram('pg_dump', '-Fc', '--no-sync', '-f', dump, liveUrl);
    begun.open();
    await unfinished;
    const live = await start({ DATABASE_URL: liveUrl });
    await live.approve('approved-later');
    for (const who of ['payout', 'notice', 'approved-later']) await live.ending(who);
    await Promise.all([before.stop(), live.stop()]);
    await runProgram('pg_restore', '-d', copyUrl, dump);
    await expireLeases(copyUrl);

    const [club, other] = [await start({ DATABASE_URL: copyUrl }), await start({ DATABASE_URL: copyUrl })];
    await club.approve('approved-later');
    expect((await club.request('act', 'unfinished', 'gate stamp')).code).toBe('OUTCOME_UNKNOWN');
    expect(providers.callsOf('unfinished')).toEqual(['stamp']);
    await expectHeld(club, /restored from a dump/);
    await club.start('made-while-held', 'wait letter');

    expect(await club.durable.operator.confirmLive()).toBe(true);
    await until(async () => !(await other.status()).hold);
    expect(await other.durable.operator.confirmLive()).toBe(false);
    expect(await other.status()).toMatchObject({ hold: null, lastLoss: { kind: 'restore' } });
    await club.approve('made-while-held');
    expect((await club.request('act', 'unfinished', 'gate stamp')).data).toEqual({ act: 'done' });
    const expected = {
      payout: ['done', ['pay north']],
      notice: ['parked', ['letter post']],
      'approved-later': ['done', ['pay north', 'parcel post']],
      waiting: ['undone', ['pay north', 'refund north']],
      'made-while-held': ['done', ['letter post']],
      unfinished: ['', ['stamp post']],
    };
    for (const [who, ending] of Object.entries(expected))
      expect([who, await club.ending(who), providers.of(who)]).toEqual([who, ...ending]);
    await until(() => providers.calls.some(({ what }) => what === 'list'));
  });

  /** Starts a replica on a dump of `live`, which is two hours old when it is restored. */
  async function restore(live: string, name: string, meanwhile: () => Promise<unknown>) {
    const [dump, url] = [join(temporaryFolder(), 'dump'), await createDatabase(name)];
    await runProgram('pg_dump', '-Fc', '--no-sync', '-f', dump, live);
    await meanwhile();
    await runProgram('pg_restore', '-d', url, dump);
    await sql(url, `update breakwater.identity set seen_at = seen_at - interval '2 hours'`);
    return start({ DATABASE_URL: url, DEPLOYMENT_NAME: 'production' });
  }

  /** Fails over to a standby that knows nothing of `meanwhile`, and starts a replica on it. */
  async function failOver(name: string, meanwhile: () => Promise<unknown>) {
    const standby = await startStandby(server.port, { fsync: 'off' });
    cleanUp.defer(() => standby.destroy());
    await cutOff(standby, server);
    await meanwhile();
    await standby.promote();
    await expireLeases(urlOf(standby, name));
    return start({ DATABASE_URL: urlOf(standby, name), DEPLOYMENT_NAME: 'production' });
  }

  it('still doubts what a restore has lost after a run has slept through a failover', async () => {
    const DATABASE_URL = await createDatabase('sleepy');
    const live = await start({ DATABASE_URL });
    const sleepOn = async (club: Club) => {
      await club.approve('sleeper');
      const isAsleep = `select from breakwater.entry join breakwater.run on run.id = entry.run
        where entry.facts->>'kind' = 'sleep' and lease is null`;
      await until(async () => (await club.app.db.query(isAsleep)).length > 0);
    };
    const wake = async (club: Club) => {
      await club.durable.testDriver.skipTime(3_600_000);
      return [await club.ending('sleeper'), providers.of('sleeper')];
    };
    await live.start('sleeper', 'wait sleep letter');
    const restored = await restore(DATABASE_URL, 'sleepy_restored', async () => {
      await sleepOn(live);
      expect(await wake(live)).toEqual(['done', ['letter post']]);
    });
    await restored.durable.operator.confirmLive();
    await sleepOn(restored);

    const club = await failOver('sleepy_restored', restored.stop);
    expect(await wake(club)).toEqual(['parked', ['letter post']]);
    expect((await club.runsOf('sleeper'))[0]!.problem).toMatch(/forgotten in its restore/);
    expect(noticesOf(await club.status(), Date.now())[0]!.says).toMatch(/a restore.*up to 2 h.*a failover/);
  });

  it('looks at every provider again after a failover of a database that is held', async () => {
    const DATABASE_URL = await createDatabase('held');
    const held = await restore(DATABASE_URL, 'held_restored', (await start({ DATABASE_URL })).stop);
    const north = gate();
    cleanUp.defer(north.open);
    providers.before = async ({ provider, what }) =>
      provider === 'north' && what === 'pay' ? north.pass().then(() => 503) : undefined;
    await held.enqueue('moved-on', 'pay');
    await north.reached;

    const club = await failOver('held_restored', async () => {
      north.open();
      await held.ending('moved-on');
      await held.stop();
    });
    providers.before = () => {};
    await club.durable.operator.confirmLive();
    expect([await club.ending('moved-on'), providers.of('moved-on')]).toEqual(['done', ['pay south']]);
  });

  it('holds a point-in-time clone that has another name, or another port', async () => {
    const named = await storeWork(await createDatabase('named'), { DEPLOYMENT_NAME: 'production' });
    const unnamed = await storeWork(await createDatabase('unnamed'));
    const clone = await startStandby(server.port, { fsync: 'off' });
    cleanUp.defer(() => clone.destroy());
    await cutOff(clone, server);
    await clone.promote();

    const byPort = await start({ DATABASE_URL: urlOf(clone, 'unnamed') });
    expect((await byPort.status()).hold!.reason).toMatch(/another port/);
    const staging = await start({ DATABASE_URL: urlOf(clone, 'named'), DEPLOYMENT_NAME: 'staging' });
    await expectHeld(staging, /"production".*"staging"/);
    for (const original of [named, unnamed]) expect(await original.status()).toMatchObject(UNTOUCHED);
  });
});
