// Has release 0.1.0 store work in every state, and writes dump.sql and outside.json beside this file. From the root:
//
//   mkdir /tmp/release && git archive 43809b0 | tar -x -C /tmp/release
//   cp -r test/durable/format-1 /tmp/release/test/durable/
//   (cd /tmp/release && npm ci && node --conditions=breakwater-source test/durable/format-1/record.ts)
//   cp /tmp/release/test/durable/format-1/{dump.sql,outside.json} test/durable/format-1/
import type { Fault } from 'breakwater';
import { pointsStandIn } from '../../../sandbox/points.ts';
import { startPostgresCluster } from '../../support/postgres-cluster.ts';
import { until } from '../../support/until.ts';
import { loadBoth, type Request, startBoth, startStandIns } from './application.ts';
import { lend, lend2, type Loan, remind, schedules } from './library.ts';
import { hanging, partnerStandIn, troubles } from './partner.ts';
import { suffer, type Troubles, writeRecording } from './recording.ts';

const [cluster, sandbox, project] = [await startPostgresCluster(), await startStandIns(), await loadBoth()];
const environment = { DATABASE_URL: cluster.url };
const app = await startBoth(project, sandbox, environment);
const { db, durable } = app;
const requests: Record<string, Request & { answer?: unknown }> = {};
const ids: Record<string, string> = {};

function loan(reference: string, given: Troubles, input: Partial<Loan> = {}, version = lend) {
  return suffer(reference, given, () => app.run(() => version.start(db, { reference, ...input })));
}

async function send(name: string, request: Request) {
  requests[name] = request;
  const { data, errors } = await app.send(request);
  requests[name] = { ...request, answer: { data, errors } };
}

async function borrow(reference: string, given: Troubles, { fussy = false, ...more }: any = {}) {
  await db.query(`insert into members (id, name) values ($1, 'm')`, [reference]);
  const query = `mutation { borrow(reference: "${reference}", fussy: ${fussy}) }`;
  const request = { query, caller: 'reader', headers: { 'idempotency-key': reference }, ...more };
  await suffer(reference, { optional: 'refused', ...given }, () => send(reference, request));
}

async function order(buyer: string, faults: [string, Fault][], points = 100) {
  await db.query(`insert into members (id, name) values ($1, 'm')`, [buyer]);
  for (const [upstream, fault] of faults) sandbox.inject(upstream, fault);
  const query = `mutation { placeOrder(productId: 1, points: ${points}) { id status product { name } } }`;
  const [upstream, last] = faults.at(-1) ?? [];
  const seen = () => sandbox.requests(upstream!, last as { route: string }).length;
  const before = last ? seen() : 0;
  const sending = send(buyer, { query, caller: buyer, headers: { 'idempotency-key': 'order' } });
  if (last?.kind === 'hang') return until(() => seen() > before, 10_000);
  await sending;
  await sandbox.heal();
}

async function reminder(reference: string, given: Troubles, options?: { delay: '1h' }) {
  for (const [place, trouble] of Object.entries(given)) troubles.set(`${reference} ${place}`, trouble);
  ids[reference] = await app.run(() => db.unitOfWork((tx) => remind.enqueue(tx, { reference }, options)));
}

async function sagaOf(reference: string) {
  const found = 'select id from breakwater.saga where strpos(progress, $1) > 0';
  return (ids[reference] = (await db.query<any>(found, [`"${reference}"`]))[0].id);
}

async function recordParkedSagas() {
  await loan('parked:no-confirm', { insure: 'unknown' }, { insured: true });
  await loan('parked:no-undo', {}, { insured: true, doomed: true });
  await loan('parked:undo-in-doubt', { release: 'unknown' }, { doomed: true });
  await loan('parked:undo-lost', { release: 'lost' }, { doomed: true });
  await loan('parked:undo-refused', { refund: 'refused' }, { doomed: true });
  await loan('parked:bug', { stamp: 'bug' });
  await loan('parked:bug-in-when', { when: 'bug' });
  await loan('parked:given-up', { stamp: 'bug' });
  await loan('parked:bug-in-undo', { unstamp: 'bug' }, { doomed: true });
  await loan('parked:unconfirmed', { hold: 'lost', release: 'lost' });
  await loan('verdict:done', { insure: 'unknown' }, { insured: true });
  await loan('verdict:not-done', { insure: 'lost' }, { insured: true });
  await loan('verdict:undo-done', { release: 'unknown' }, { doomed: true });
  await loan('verdict:undo-not-done', { release: 'lost' }, { doomed: true });
  await loan('verdict:resumed', { finish: 'bug' });
  await loan('undoing:unconfirmed', { hold: 'lost', release: 'down' });
  await loan('undoing:unconfirmed-landed', { hold: 'lost', release: 'down' });
  await loan('undoing:after-unconfirmed', { hold: 'lost', close: 'down' });
  await order('unconfirmed', [['points', { kind: 'drop', route: 'POST /deductions' }]]);
  sandbox.inject('points', { kind: 'status', status: 503, route: 'POST /deductions/{reference}/cancel' });
  for (let tries = 0; tries < 5; tries++) await durable.recoverSagas({ giveUp: true });
  await sandbox.heal();

  sandbox.state(partnerStandIn).effects.push({ reference: 'undoing:unconfirmed-landed', what: 'hold' });
  for (const place of troubles.keys()) if (place.startsWith('parked:')) await sagaOf(place.split(' ')[0]!);
  await sagaOf('parked:no-undo');
  for (const name of ['done', 'not-done', 'undo-done', 'undo-not-done'])
    await durable.operator.resolveSaga(await sagaOf(`verdict:${name}`), name.replace('undo-', '') as 'done');
  await durable.operator.resumeSaga(await sagaOf('verdict:resumed'));
}

async function recordSagas() {
  await loan('done', {});
  await loan('undone', {}, { doomed: true });
  for (const place of ['check', 'stamp', 'finish']) await loan(`${place}:down`, { [place]: 'down' });
  for (const place of ['unstamp', 'close'])
    await loan(`${place}:down`, { [place]: 'down' }, { doomed: true });
  await loan('check:silent', { check: 'silent' });
  await loan('undoing:refused', { charge: 'refused', release: 'down' });
  await loan('release:down', { release: 'down' }, { doomed: true });
  for (const trouble of ['down', 'lost', 'unknown', 'silent', 'hung'] as const) {
    for (const place of ['hold', 'charge']) await loan(`${place}:${trouble}`, { [place]: trouble });
    await loan(`refund:${trouble}`, { refund: trouble }, { doomed: true });
    await loan(`second:${trouble}`, { charge: trouble }, {}, lend2 as never);
  }
}

async function recordTasks() {
  await reminder('task:retrying', { fine: 'down' });
  await reminder('task:after-refusal', { call: 'refused', fine: 'down' });
  await reminder('task:unknown', { fine: 'unknown' });
  await reminder('task:lost', { fine: 'lost' });
  await reminder('dead:bug', { end: 'bug' });
  await reminder('dead:refused', { fine: 'refused' });
  await reminder('dead:unknown', { letter: 'unknown' });
  await reminder('dead:lost', { letter: 'lost' });
  await reminder('active:start', { start: 'silent' });
  await reminder('active:plain', { letter: 'hung' });
  await reminder('active:keyed', { fine: 'hung' });
  await reminder('active:end', { end: 'silent' });
  let finished = 0;
  app.runtime.events.on('task.finished', () => void (finished += 1));
  void durable.runTasks(remind);
  await until(
    () => finished === 8 && [...hanging].filter((place) => place.startsWith('active:')).length === 4,
  );
  await reminder('task:waiting', {});
  await reminder('task:delayed', {}, { delay: '1h' });
}

async function recordKeys() {
  await borrow('key:answered', {});
  await borrow('key:error', { last: 'refused' });
  for (const step of ['commit', 'update', 'read', 'query', 'saga', 'second', 'plain', 'keyed', 'last'])
    await borrow(`key:after-${step}`, { [`after ${step}`]: 'silent' });
  await borrow('key:in-saga', { charge: 'hung' });
  await borrow('key:in-plain', { plain: 'hung' });
  await borrow('key:in-keyed', { keyed: 'hung' });
  troubles.set('key:fussy/fussy open', 'refused');
  await borrow('key:fussy', { 'after second': 'silent' }, { fussy: true });
  await borrow('key:tenant-answered', {}, { tenant: 'a' });
  await borrow('key:tenant-open', { 'after second': 'silent' }, { tenant: 'a' });
  for (const part of [1, 2, 3]) {
    await borrow(`key:part-${part}`, part === 3 ? { 'after second': 'silent' } : {}, {
      query: `mutation Split__library__${part} { part${part}: borrow(reference: "key:part-${part}") }`,
      headers: { 'idempotency-key': 'split' },
    });
  }
}

async function recordOrders() {
  const [deduct, cancel, charge] = [
    'POST /deductions',
    'POST /deductions/{reference}/cancel',
    'POST /charges',
  ];
  const down = (route: string): Fault => ({ kind: 'status', status: 503, route });
  await order('notified', []);
  await durable.runTasks('notify-buyer');
  await order('notice-unknown', []);
  sandbox.inject('notifications', { kind: 'drop', when: 'after' });
  await durable.runTasks('notify-buyer');
  await sandbox.heal();
  await order('paid', []);
  await order('declined', []);
  await order('poor', []);
  await order('deduct-down', [['points', down(deduct)]]);
  await order('charge-down', [['payments', down(charge)]], 0);
  await order('declined-cancel-down', [['points', down(cancel)]]);
  for (const when of ['before', 'after'] as const) {
    await order(`deduct-dropped-${when}`, [['points', { kind: 'drop', when, route: deduct }]]);
    await order(`charge-dropped-${when}`, [['payments', { kind: 'drop', when, route: charge }]]);
    await order(`declined-cancel-dropped-${when}`, [['points', { kind: 'drop', when, route: cancel }]]);
  }

  await db.query(`alter table orders add constraint failing check (status = 'PENDING') not valid`);
  await order('mark-paid-failed', []);
  await order('poor-undo-failed', []);
  await db.query('alter table orders drop constraint failing');

  const { ledger } = sandbox.state(pointsStandIn);
  ledger.apply({ reference: 'stray', memberId: 'nobody', amount: 1 });
  await durable.runSchedule('reconcile-deductions');
  ledger.cancel('stray');

  // Last, as healing would let them go on.
  for (const when of ['before', 'after'] as const) {
    const hang = { kind: 'hang', when, times: 1 } as const;
    await order(`deduct-hung-${when}`, [['points', { ...hang, route: deduct }]]);
    await order(`charge-hung-${when}`, [['payments', { ...hang, route: charge }]]);
    await order(`declined-cancel-hung-${when}`, [['points', { ...hang, route: cancel }]]);
  }
  sandbox.inject('payments', { ...down(charge), provider: 0 });
  await order('failed-over', [['payments', { kind: 'hang', when: 'after', route: charge, provider: 1 }]]);
}

async function recordSchedules() {
  troubles.set('busy tick', 'silent');
  const { durable: own } = await startBoth({ ...project, workflows: schedules }, sandbox, environment);
  own.start();
  await until(async () => hanging.has('busy tick') && (await own.status()).schedules.some((s) => s.lastRun));
}

try {
  for (const { name: upstream } of app.upstreams.status())
    await app.fleet.forceBreaker({ upstream, mode: 'closed' });
  await db.query('create table notes (id serial primary key, reference text, what text)');
  await db.query(`insert into products (name, price, stock) values ('Lantern', 500, 100)`);
  await recordParkedSagas();
  await recordOrders();
  await Promise.all([recordSagas(), recordTasks(), recordKeys(), recordSchedules()]);
  writeRecording(import.meta.dirname, cluster.url, sandbox, { ids, requests });
} finally {
  await cluster.destroy();
}
process.exit();
