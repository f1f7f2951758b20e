import { beforeAll, expect, it } from '@jest/globals';
import { runDrill } from '../../bench/drill/drill.ts';
import { describeWithOwnCluster } from '../support/postgres.ts';

describeWithOwnCluster(
  'a short drill of two tenants, with a skewed clock, two failovers, a crash of PostgreSQL and a kill -9',
  () => {
    let report: Awaited<ReturnType<typeof runDrill>>;
    beforeAll(async () => {
      report = await runDrill({ orders: 200, seed: 7 });
    }, 240_000);

    it('leaves books that agree with the upstreams', () => {
      expect(report.violations).toEqual([]);
      const { paid, cancelled, lost, outOfStock, notTheirProduct } = report;
      expect(paid + cancelled + lost + outOfStock + notTheirProduct).toBe(200);
      expect(
        Math.min(
          report.paid,
          report.cancelled,
          report.repeats,
          report.notTheirProduct,
          report.pendingCharges,
          report.cancels.CANCELLED,
        ),
      ).toBeGreaterThan(0);
    });

    it('lost orders in each failover, of which some were repeated and some never were', () => {
      expect(report.failovers.map(({ orders, lagMs }) => orders > 0 && lagMs > 2_000)).toEqual([true, true]);
      expect(Math.min(report.madeAgain, report.lost, report.openFindings)).toBeGreaterThan(0);
    });

    it('had a replica whose clock was ahead by more than a lease', () => {
      expect(report.clockAheadMs).toBeGreaterThan(8_000);
    });

    it('fails its audit when a double or unreported charge is planted, or anything crosses tenants', () => {
      const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
      expect(report.controls).toEqual({
        'double charge': saying('charges of PAID order', 'has had 2 charges'),
        'charge without a finding': saying('is known outside', 'no order and no finding'),
        "other tenant's notification": saying('was notified by'),
        "other tenant's stock": saying('stock plus sales', 'stock plus sales'),
        "other tenant's order": saying('was given to', 'took stock of'),
      });
    });
  },
);
