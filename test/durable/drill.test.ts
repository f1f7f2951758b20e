import { beforeAll, expect, it } from '@jest/globals';
import { runDrill } from '../../bench/drill/drill.ts';
import { describeWithOwnCluster } from '../support/postgres.ts';

describeWithOwnCluster('a short drill, with a crash of PostgreSQL and a kill -9', () => {
  let report: Awaited<ReturnType<typeof runDrill>>;
  beforeAll(async () => {
    report = await runDrill({ orders: 200, seed: 7 });
  }, 240_000);

  it('leaves books that agree with the upstreams', () => {
    expect(report.violations).toEqual([]);
    expect(report.paid + report.cancelled + report.outOfStock).toBe(200);
    expect(Math.min(report.paid, report.cancelled, report.repeats)).toBeGreaterThan(0);
  });

  it('fails its audit when a double charge is planted', () => {
    expect(report.control).toEqual([expect.stringMatching(/^charges of PAID order/)]);
  });
});
