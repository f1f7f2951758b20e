// Has release 0.2.0 store work in every state, and writes dump.sql and outside.json beside this file. From the root:
//
//   mkdir /tmp/release && git archive f5a2c0e | tar -x -C /tmp/release
//   cp -r test/durable/format-{1,2} /tmp/release/test/durable/
//   (cd /tmp/release && npm ci && node --conditions=breakwater-source test/durable/format-2/record.ts)
//   cp /tmp/release/test/durable/format-2/{dump.sql,outside.json} test/durable/format-2/
import { startPostgresCluster } from '../../support/postgres-cluster.ts';
import { until } from '../../support/until.ts';
import { type Request, startBoth, startStandIns } from '../format-1/application.ts';
import { hanging, troubles } from '../format-1/partner.ts';
import { suffer, type Troubles, writeRecording } from '../format-1/recording.ts';
import { arrived, bookings, chore, loadHotel, postEvent, schedules, type Stay, stay } from './hotel.ts';

const [cluster, sandbox, project] = [await startPostgresCluster(), await startStandIns(), await loadHotel()];
const environment = { DATABASE_URL: cluster.url };
const app = await startBoth(project, sandbox, environment);
const { db, durable } = app;
const requests: Record<string, Request & { answer?: unknown }> = {};
const ids: Record<string, string> = {};

const commit = <T>(work: (tx: any) => T) => app.run(() => db.unitOfWork(work));

function book(reference: string, given: Troubles, input: Partial<Stay> = {}, options = {}) {
  const start = () => stay.start(db, { reference, ...input }, { id: reference, ...options });
  return suffer(reference, given, () => app.run(start));
}

async function enqueue(reference: string, script: string, given: Troubles = {}, { alarm, delay }: any = {}) {
  for (const [place, trouble] of Object.entries(given)) troubles.set(`${reference} ${place}`, trouble);
  ids[reference] = await commit((tx) => chore.enqueue(tx, { reference, script, alarm } as never, { delay }));
}

async function send(name: string, request: Request) {
  requests[name] = request;
  const { data, errors } = await app.send(request);
  requests[name] = { ...request, answer: { data, errors } };
}

function act(reference: string, script: string, given: Troubles = {}, more: Partial<Request> = {}) {
  const query = `mutation { act(reference: "${reference}", script: "${script}") }`;
  const request = { query, caller: 'guest', headers: { 'idempotency-key': reference }, ...more };
  return suffer(reference, given, () => send(reference, request));
}

function order(key: string) {
  const query = `mutation { placeOrder(productId: 1, points: 10) { id status } }`;
  return send(key, { query, caller: 'regular', headers: { 'idempotency-key': key } });
}

async function recordWorkflows() {
  await book('run:done', {});
  await book('run:sleeping', {}, { waitsFor: 'time' });
  await book('run:parent', {}, { waitsFor: 'room' });
  await book('run:parked', { insure: 'unknown' }, { insured: true });
  for (let tries = 0; tries < 3; tries++) await durable.recoverSagas({ giveUp: true });
  for (const name of ['awaited', 'stood-up', 'signalled'])
    await book(`run:${name}`, {}, { waitsFor: 'guest' });
  await commit((tx) => arrived.send(tx, 'run:signalled', 'early'));
  for (const trouble of ['down', 'lost', 'unknown'] as const)
    await book(`run:${trouble}`, { charge: trouble });
  await book('run:deadline', { charge: 'down' }, {}, { deadline: '30m' });
  await book('run:jotted', {}, { jots: true, waitsFor: 'time' });
  await book('run:jotting', { 'after jot': 'down' }, { jots: true });
  await commit((tx) => stay.enqueue(tx, { reference: 'run:enqueued' }, { id: 'run:enqueued' }));
}

async function recordTasks() {
  const [down, bug] = [{ end: 'down' }, { end: 'bug' }] as const;
  await enqueue('task:no-effect', 'read pass:end plain:letter commit:paid', down);
  await enqueue('task:done-write', 'read plain:letter keyed:fee pass:end commit:paid', down);
  await enqueue('task:unknown-write', 'read plain:letter keyed:fee commit:paid', { fee: 'unknown' });
  await enqueue('task:lost-write', 'keyed:fee commit:paid', { fee: 'lost' });
  await enqueue('task:twice', 'keyed:fee keyed:tip keyed:tax', { tip: 'unknown' });
  await enqueue('task:committed', 'read plain:letter commit:paid commit:filed pass:end commit:last', down);
  await enqueue('task:started', 'start:stay pass:end', down);
  await enqueue('dead:alarmed', 'plain:letter pass:end commit:paid', bug, { alarm: 'plain:alarm' });
  await enqueue(
    'dead:in-doubt',
    'plain:letter',
    { letter: 'unknown' },
    { alarm: 'keyed:alarm commit:a commit:b' },
  );
  await enqueue('dead:committed', 'commit:paid pass:end', bug, { alarm: 'plain:alarm' });
  await enqueue('task:killed', 'read keyed:fee pass:end commit:paid', { end: 'silent' });
  let finished = 0;
  app.runtime.events.on('task.finished', () => void (finished += 1));
  void durable.runTasks(chore);
  await until(() => finished === Object.keys(ids).length - 1 && hanging.has('task:killed end'));

  const post = (reference: string, id: string, script = `commit:${id}`) =>
    postEvent(app.gateway.url, { reference, id, script });
  await post('event:remembered', 'seen');
  await durable.runTasks(bookings);
  for (const line of ['event:line', 'event:blocked']) troubles.set(`${line} end`, 'down');
  await post('event:line', 'a1', 'keyed:fee pass:end commit:a1');
  await post('event:blocked', 'b1', 'commit:b1 pass:end commit:b1+');
  await post('event:line', 'a2');
  await durable.runTasks(bookings);
  await post('event:line', 'a3');
  await post('event:blocked', 'b2');
}

async function recordKeys() {
  const owners = { plain: {}, tenant: { tenant: 'a' }, desk: { desk: 'front' } };
  const end = { end: 'silent' } as const;
  for (const [name, owner] of Object.entries(owners)) {
    await act(`key:${name}-answered`, 'commit:paid keyed:fee', {}, owner);
    await act(`key:${name}-started`, 'read start:stay pass:end commit:paid', end, owner);
    await act(`key:${name}-written`, 'read plain:letter keyed:fee pass:end commit:paid', end, owner);
    await act(`key:${name}-committed`, 'read commit:paid pass:end keyed:fee', end, owner);
  }
  await act('key:error', 'commit:paid keyed:fee', { fee: 'refused' });
  await act('key:unknown-write', 'keyed:fee commit:paid', { fee: 'unknown' });
  await act('key:two-starts', 'start:one start:two pass:end', end);
  for (const part of [1, 2]) {
    const reference = `key:part-${part}`;
    await act(reference, '', part === 2 ? end : {}, {
      query: `mutation Split__hotel__${part} { part${part}: act(reference: "${reference}", script: "plain:letter pass:end") }`,
      headers: { 'idempotency-key': 'split' },
    });
  }
}

/** Last, as an upstream's timeout would soon let these go on. */
async function recordKilled() {
  for (const [reference, place] of [
    ['committed', 'end'],
    ['sending', 'report'],
  ])
    troubles.set(`${reference} ${place}`, place === 'end' ? 'silent' : 'hung');
  const { durable: own } = await startBoth({ ...project, workflows: schedules }, sandbox, environment);
  own.start();
  await until(async () => (await own.status()).schedules.some(({ lastRun }) => lastRun));
  await until(() => hanging.has('committed end') && hanging.has('sending report'));

  await book('run:killed', { charge: 'hung' });
  await book('run:killed-jotting', { 'after jot': 'silent' }, { jots: true });
  sandbox.inject('payments', { kind: 'hang', when: 'after', route: 'POST /charges' });
  const charges = () => sandbox.requests('payments', { route: 'POST /charges' }).length;
  const before = charges();
  void order('order:cut-short');
  await until(() => charges() > before);
}

try {
  for (const { name: upstream } of app.upstreams.status())
    await app.fleet.forceBreaker({ upstream, mode: 'closed' });
  await db.query('create table notes (id serial primary key, reference text, what text)');
  await db.query(`insert into products (name, price, stock) values ('Lantern', 500, 100)`);
  await db.query(`insert into members (id, name) values ('regular', 'm')`);
  for (const number of [1, 2, 3]) await order(`order:${number}`);
  await recordWorkflows();
  await recordTasks();
  await recordKeys();
  await recordKilled();
  await enqueue('task:waiting', 'plain:letter commit:paid');
  await enqueue('task:delayed', 'plain:letter commit:paid', {}, { delay: '30m' });
  const [firstPart] = await db.query(
    `select extract(epoch from expires_at)::text as expiry from breakwater.run where facts->'part'->'fields' ? 'part1'`,
  );
  writeRecording(import.meta.dirname, cluster.url, sandbox, { ids, requests, firstPart });
} finally {
  await cluster.destroy();
}
process.exit();
