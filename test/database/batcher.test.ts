import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Batcher } from '../../src/database/batcher.ts';

function openBatcher() {
  const timers = new Set<() => void>();
  const clock = {
    now: () => 0,
    after: (_: number, fire: () => void) => (timers.add(fire), () => void timers.delete(fire)),
  };
  const batches: string[][] = [];
  const batcher = new Batcher<string, { name: string; reject(): void }>({
    clock,
    maxSize: 6,
    run: async (members) => void batches.push(members.map(({ name }) => name)),
  });
  async function add(name: string, mayWaitMs?: number) {
    batcher.add('group', { name, reject() {} }, { mayWaitMs });
    await setImmediate();
  }
  return { timers, batches, add };
}

it('lets a member that may wait join the next batch of another', async () => {
  const { timers, batches, add } = openBatcher();
  await add('patient', 20);
  await add('patient too', 20);
  expect(batches).toEqual([]);
  await add('urgent');
  expect([batches, timers.size]).toEqual([[['patient', 'patient too', 'urgent']], 0]);
});

it('sends a member that may wait when its time is up, or when half a batch has gathered', async () => {
  const { timers, batches, add } = openBatcher();
  await add('alone', 20);
  for (const fire of timers) fire();
  await setImmediate();
  for (const name of ['a', 'b', 'c']) await add(name, 20);
  expect([batches, timers.size]).toEqual([[['alone'], ['a', 'b', 'c']], 0]);
});
