import { expect, it } from '@jest/globals';
import { task } from 'breakwater';
import { TenantShares } from '../../src/durable/runs/queue/tenant-shares.ts';
import { until } from '../support/until.ts';
import { useBilling } from './billing.ts';

let running: { tenant: string; finish: () => void }[] = [];
let isHolding = true;
const slow = task('slow', {
  concurrency: 4,
  retry: { attempts: 1 },
  run: (tenant: string) => isHolding && new Promise<void>((finish) => running.push({ tenant, finish })),
});
const suite = useBilling({ workflows: [slow] });

async function runningAre(...tenants: string[]) {
  await until(() => running.length === tenants.length);
  expect(running.map(({ tenant }) => tenant).sort()).toEqual(tenants);
}

function finish(tenant: string) {
  const run = running.find((each) => each.tenant === tenant)!;
  running = running.filter((each) => each !== run);
  run.finish();
}

it('gives a lone tenant every slot, and a free one to the tenant that is using the fewest', async () => {
  const app = await suite.start(true);
  const enqueue = (tenant: string, count: number) =>
    app.run(() =>
      app.db.with({ tenant }).unitOfWork((tx) => {
        for (let n = 0; n < count; n += 1) slow.enqueue(tx, tenant);
      }),
    );
  try {
    await enqueue('big', 50);
    await runningAre('big', 'big', 'big', 'big');
    await enqueue('small', 5);
    finish('big');
    await runningAre('big', 'big', 'big', 'small');
    // Round robin would give every second of these slots back to the big tenant.
    for (let round = 0; round < 2; round += 1) {
      finish('small');
      await runningAre('big', 'big', 'big', 'small');
    }
    finish('big');
    await runningAre('big', 'big', 'small', 'small');
  } finally {
    isHolding = false;
    for (const run of running) run.finish();
  }
});

it('keeps a tenth of the slots free, until the other tenants have been idle for a minute', () => {
  let now = 0;
  const shares = new TenantShares({ now: () => now } as never, 20);
  const limitOfBig = () => shares.divide([{ lane: '', tenant: 'big', dueAt: 0 }], 20)[0]!.limit;
  expect(limitOfBig()).toBe(20);
  for (const change of [1, -1] as const) shares.use('small', change);
  now += 59_000;
  for (const change of [1, -1] as const) shares.use('big', change);
  expect(limitOfBig()).toBe(18);
  now += 1_000;
  expect(limitOfBig()).toBe(20);
});
