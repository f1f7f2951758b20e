import { expect, test } from '@jest/globals';
import { graphqlClient, tokenFor } from '../support/graphql-client.ts';
import { until } from '../support/until.ts';
import { type Desk, isAt, isParked } from './desk.ts';
import {
  greet,
  instalments,
  letter,
  loan,
  order,
  parcel,
  patient,
  world,
} from './desk-project/workflows/desk.ts';

export function actingOnRuns(desk: Desk) {
  const codes = (answers: { code: number }[]) => answers.map(({ code }) => code).toSorted((a, b) => a - b);

  async function parkAtShip(id: string) {
    desk.faults.set(`/ship/${id}`, 500).set(`/refund/${id}`, 500);
    await desk.start(order, id);
    return desk.once(id, isParked);
  }

  test('a verdict counts only in the state that it was decided on, in the command too', async () => {
    const { id, state } = await parkAtShip('twice');
    const verdict = { id, state, verdict: 'not-done' };
    const together = await Promise.all([0, 1, 0, 1].map((at) => desk.act('resolve-run', verdict, at)));
    expect(codes(together)).toEqual([200, 409, 409, 409]);
    const again = await desk.once(id, (run) => isParked(run) && run.undoing);

    const late = await Promise.all([
      desk.command('resolve', id, 'not-done', '--state', state),
      desk.command('resolve', id, 'not-done'),
    ]);
    expect(late).toMatchObject([
      { code: 1, output: expect.stringMatching(/has changed.*the undo of "charge"/) },
      { code: 1, output: expect.stringContaining('--state') },
    ]);
    // The statement itself refuses, whatever was read before it.
    expect(await desk.replicas[1]!.durable!.operator.resolveWorkflow(id, 'not-done', state)).toBe(false);
    expect(desk.sent('/refund/twice')).toBe(1);

    // Parked at the very same step once more, it is in another state all the same.
    const resend = { id, state: again.state, verdict: 'not-done' };
    expect((await desk.act('resolve-run', resend)).code).toBe(200);
    await desk.once(id, (run) => isParked(run) && run.revision > again.revision);
    expect((await desk.act('resolve-run', resend, 1)).code).toBe(409);
    expect(desk.sent('/refund/twice')).toBe(2);
    await desk.act('resolve-run', { id, state: (await desk.read('run', { id })).state, verdict: 'done' });
    await desk.once(id, ({ status }) => status === 'undone');
  });

  test('a run that is parked for the first time needs no state', async () => {
    await parkAtShip('once');
    expect(await desk.command('resolve', 'once', 'done')).toMatchObject({ code: 0 });
    await desk.once('once', ({ status }) => status === 'done');
  });

  test('a resend is refused once the letter has died again', async () => {
    desk.faults.set('/ship/box', 500);
    const [id] = await desk.enqueue(parcel, ['box']);
    const { state, revision, steps } = await desk.once(id!, isParked);
    expect(steps).toMatchObject([{ name: 'carrier.ship', outcome: 'unknown', write: { provider: 'depot' } }]);
    expect((await desk.act('retry-dead-letter', { id, state, resend: true })).code).toBe(200);
    const again = await desk.once(id!, (run) => isParked(run) && run.revision > revision);
    for (const input of [{ id, state }, { id }]) {
      expect((await desk.act('retry-dead-letter', { ...input, resend: true }, 1)).code).toBe(409);
      expect((await desk.act('discard-dead-letter', input, 1)).code).toBe(409);
    }
    expect(desk.sent('/ship/box')).toBe(2);
    expect((await desk.act('discard-dead-letter', { id, state: again.state })).code).toBe(200);
  });

  test("one of two operators' signals is sent, to that run alone, and its value isn't logged", async () => {
    await desk.start(loan, 'shared', undefined, { tenant: 'acme' });
    await desk.start(loan, 'shared');
    const { runs } = await desk.read('runs', { id: 'shared' });
    const [{ id, state }, other] = await Promise.all(
      runs.toSorted((a: any) => (a.tenant ? 1 : -1)).map((run: any) => desk.once(run.id, isAt('approval'))),
    );
    const signal = { id, state, signal: 'approved', value: '{"by": "a private name"}' };
    expect(await desk.act('signal-run', { ...signal, value: '{' })).toMatchObject({ code: 400 });
    expect((await desk.act('signal-run', { ...signal, signal: 'typo' })).error).toContain(
      'waits for approved',
    );
    expect(codes(await Promise.all([0, 1].map((at) => desk.act('signal-run', signal, at))))).toEqual([
      200, 409,
    ]);
    expect((await desk.once(id, isAt('lent'))).signals).toMatchObject([
      { sender: 'operator', received: true },
    ]);
    expect(JSON.stringify(desk.logs)).not.toContain('private name');

    expect((await desk.act('cancel-run', { id })).error).toContain('point of no return, "hand out"');
    expect(await desk.command('cancel', other.id, '--state', other.state)).toMatchObject({ code: 0 });
    await desk.once(other.id, ({ status }) => status === 'undone');
    expect(world.done.filter((line) => line.includes('shared'))).toEqual([
      'shared by a private name',
      'released shared',
    ]);
  });

  test('a repeated signal ends no later wait, unless it names that one', async () => {
    await desk.start(instalments, 'loop');
    const signal = { id: 'loop', signal: 'approved' };
    expect((await desk.act('signal-run', signal)).code).toBe(200);
    await desk.once('loop', isAt('approval 2'));
    for (const repeat of [signal, { ...signal, key: 'loop' }])
      expect((await desk.act('signal-run', repeat, 1)).error).toContain('--state');
    expect(desk.sent('/charge/loop')).toBe(1);

    expect((await desk.act('signal-run', { ...signal, signal: 'approval 2' })).code).toBe(200);
    const { state } = await desk.once('loop', isAt('approval 3'));
    expect((await desk.act('signal-run', { ...signal, state })).code).toBe(200);
    await desk.once('loop', ({ status }) => status === 'done');
  });

  test('a schedule that has run since it was seen is not started again', async () => {
    const lastRun = async () =>
      (await desk.replicas[0]!.durable!.status()).schedules.find(
        ({ name, running }) => name === 'parcels' && !running,
      )?.lastRun?.at;
    const runNow = (seen: string, at = 0) => desk.act('run-schedule', { name: 'parcels', lastRun: seen }, at);
    expect((await runNow('never')).code).toBe(200);
    const first = await until(lastRun);
    expect(await runNow('never', 1)).toMatchObject({ code: 409, error: expect.stringContaining(first) });
    expect((await runNow(first)).message).toBe('parcels is starting.');
    await until(async () => ((await lastRun()) ?? first) > first);
    expect((await runNow(first)).code).toBe(409);
  });

  test('a run tells of the tasks that it enqueued, whether done, dead or discarded', async () => {
    world.mended.add('welcome');
    const [, dead, unwanted] = (await desk.start(greet, 'greeting', ['welcome', 'lost', 'spam'])).result;
    await Promise.all([dead, unwanted].map((id) => desk.once(id, isParked)));
    await desk.act('discard-dead-letter', { id: unwanted });
    expect(await desk.once('greeting', ({ gone }) => gone.length > 0)).toMatchObject({
      related: [{ label: 'dead letter' }, { label: 'discarded' }],
      gone: [{ name: 'letter', label: 'done', step: 'post' }],
    });
    await desk.act('discard-dead-letter', { id: dead });
  });

  test("a webhook's dead events are counted as of a time, and retried in their order", async () => {
    const ids = Array.from({ length: 12 }, (_, n) => `statement ${n}`);
    const dead = async (more = {}) => desk.read('dead-letters', { name: 'statements', ...more });
    const { asOf: before } = await dead();
    for (const id of ids) await desk.webhook({ id }, 'statements');
    await until(async () => (await dead()).count === ids.length);
    expect((await dead({ asOf: before })).count).toBe(0);
    const { output } = await desk.command('retry', '--all', '--name', 'statements', '--dry-run');
    const [, asOf] = /^12 dead letters.*--as-of (\S+)/s.exec(output)!;
    for (const id of ids) world.mended.add(id);
    expect((await desk.act('retry-dead-letters', { name: 'statements', asOf })).count).toBe(12);
    const done = () => world.done.filter((note) => ids.includes(note));
    await until(() => done().length === ids.length);
    expect(done()).toEqual(ids);
  });

  test("a request's own unknown write is shown, and its workflow's is not taken for one", async () => {
    const client = graphqlClient(desk.replicas[0]!.gateway.url, await tokenFor('buyer'));
    desk.faults.set('/ship/direct', 500);
    const { headers } = await client('mutation { ship(id: "direct") }');
    await client('mutation { ship(id: "direct") }', {}, { 'idempotency-key': 'a-key-that-is-long-enough' });
    await client('mutation { order(id: "direct") }');
    await desk.once('direct', isParked);
    const { tiles, requestDoubts } = await desk.read('status');
    expect(requestDoubts).toMatchObject({
      count: 2,
      latest: [{}, { operation: 'ship', provider: 'depot', requestId: headers.get('x-request-id') }],
    });
    expect(tiles[1].detail).toContain('made 2 writes of unknown outcome');
    expect((await desk.read('runs', { kind: 'request' })).runs).toMatchObject([{ label: 'in doubt' }]);
    await desk.act('resolve-run', { id: 'direct', verdict: 'done' });
    await desk.once('direct', ({ status }) => status === 'done');
  });

  test('all dead letters that match are retried or discarded, but for those that die later', async () => {
    const dead = async (tenant: string) => (await desk.read('dead-letters', { tenant })).count;
    await desk.enqueue(letter, Array(210).fill('north'), { tenant: 'north' });
    await desk.enqueue(letter, ['south'], { tenant: 'south' });
    await until(async () => (await dead('north')) + (await dead('south')) === 211);
    const { asOf } = await desk.read('dead-letters', { tenant: 'south' });
    await desk.once((await desk.enqueue(letter, ['south'], { tenant: 'south' }))[0]!, isParked);
    expect(await desk.act('discard-dead-letters', { tenant: 'south', asOf })).toMatchObject({
      count: 1,
      next: null,
    });

    world.mended.add('north');
    const [all, unsaid] = await Promise.all([
      desk.command('retry', '--all', '--name', 'letter', '--tenant', 'north'),
      desk.command('discard', '--name', 'letter'),
    ]);
    expect([all, unsaid.code]).toEqual([{ code: 0, output: '210 dead letters queued again.\n' }, 2]);
    await until(() => world.done.filter((note) => note === 'north').length === 210);
    expect(
      await desk.act('discard-dead-letters', { asOf: (await desk.read('dead-letters')).asOf }),
    ).toMatchObject({ count: 1 });
  });

  test('every write in doubt is counted, and none that is merely slow', async () => {
    const doubts = async () => (await desk.replicas[1]!.durable!.status()).writesInDoubt;
    const slow = Promise.withResolvers<void>();
    desk.faults.set('/ship/slow', () => slow.promise).set('/ship/lost', 500);
    const running = desk.start(patient, 'slow');
    await until(() => desk.sent('/ship/slow'));
    expect(await doubts()).toBe(0);
    expect((await desk.read('run', { id: 'slow' })).openSteps).toMatchObject([
      { waitsFor: 'an answer from carrier at depot' },
    ]);
    slow.resolve();
    await running;

    await Promise.all(Array.from({ length: 80 }, (_, n) => desk.start(patient, `lost-${n}`)));
    expect(await doubts()).toBe(80);
    expect(await desk.read('runs', { status: 'in-doubt', limit: 100 })).toMatchObject({
      runs: { length: 80 },
    });
  });
}
