import { expect, test } from '@jest/globals';
import { Limiter } from '../../src/resilience/limiter.ts';

function fill(limiter: Limiter, callerId?: string) {
  for (let n = 0; ; n++) {
    const id = `${callerId} ${n}`;
    const requester = { id, callerId: callerId ?? id };
    if (!limiter.hasRoomFor(requester)) return n;
    limiter.enter(requester);
  }
}

test('each thing in trouble takes half of the room that is left, and one caller never all of that', () => {
  const all = new Limiter({ max: 800 });
  const table = all.child();
  expect([fill(all.child()), fill(table.child()), fill(table), fill(all.child())]).toEqual([
    400, 134, 66, 100,
  ]);
  const upstream = new Limiter({ max: 900 }).child();
  expect([fill(upstream, 'greedy'), fill(upstream)]).toEqual([400, 50]);
});

test('a limiter with ample room counts its first entries untracked, and still ends empty', () => {
  const all = new Limiter({ max: 9_000 });
  const limiter = all.child();
  const leaves = Array.from({ length: 10_000 }, () => limiter.enter({ id: 'a', callerId: 'a' }));
  expect([all.size, limiter.hasRoomFor({ id: 'b', callerId: 'b' })]).toEqual([257, true]);
  for (const leave of leaves) leave();
  expect(all.size).toBe(0);
});

test('a request counts once, however many calls it makes', () => {
  const all = new Limiter({ max: 2 });
  const limiter = all.child();
  const [first, second] = ['a', 'b'].map((id) => ({ id, callerId: id }));
  const leaves = Array.from({ length: 5 }, () => limiter.enter(first!));
  expect([limiter.hasRoomFor(first!), limiter.hasRoomFor(second!), all.size]).toEqual([true, false, 1]);
  for (const leave of leaves) leave();
  expect([limiter.hasRoomFor(second!), all.size]).toEqual([true, 0]);
});

test('a fixed limit for each caller holds beside the total, and spares entries without a caller', () => {
  const limiter = new Limiter({ max: 5, maxPerCaller: 2 });
  const ann = { callerId: 'ann' };
  const [leave] = [limiter.enter(ann), limiter.enter(ann), limiter.enter({}), limiter.enter({})];
  expect([ann, { callerId: 'bob' }, {}].map((holder) => limiter.hasRoomFor(holder))).toEqual([
    false,
    true,
    true,
  ]);
  leave();
  expect([limiter.hasRoomFor(ann), fill(limiter)]).toEqual([true, 2]);
});
