import { expect } from '@jest/globals';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import type { Sandbox } from '../../src/sandbox/public.ts';
import { signUp } from '../support/graphql-client.ts';
import type { TestDatabase } from '../support/postgres.ts';
import { until } from '../support/until.ts';

const MAX_ROUNDS = 5_000;

/** One member at each of the `urls` views one post and orders one product, over and over, and never retries. */
export async function startShoppers(urls: string[]) {
  const members = await Promise.all(urls.map((url, n) => signUp(url, `rich-${n}`, 'admin')));
  await members[0]!(`mutation {
    createPost(title: "Popular", body: "Text") { id }
    createProduct(name: "Lamp", price: 900, stock: 1000000) { id }
  }`);

  const failures: unknown[] = [];
  let rounds = 0;
  let stopped = false;
  const running = members.map(async (member) => {
    while (!stopped && rounds < MAX_ROUNDS) {
      const key = { 'idempotency-key': crypto.randomUUID() };
      const answers = await Promise.all([
        member('mutation { viewPost(id: 1) { author { name } } }'),
        member('mutation { placeOrder(productId: 1, points: 100) { status } }', {}, key),
      ]).catch((error) => [{ errors: [error] }]);
      failures.push(...answers.flatMap(({ errors }) => errors ?? []));
      rounds += 1;
    }
  });

  return {
    /** Resolves after this many more rounds. */
    async goOn(more: number) {
      const goal = rounds + more;
      await until(() => rounds >= goal);
    },
    async stop() {
      stopped = true;
      await Promise.all(running);
    },
    async expectNothingLost(database: TestDatabase, sandbox: Sandbox) {
      expect(failures).toEqual([]);
      await until(() => sandbox.state(notificationsStandIn).delivered.size === rounds);
      expect(await database.sql('select view_count from posts')).toEqual([{ view_count: rounds }]);
      expect(await database.sql('select status, count(*)::int from orders group by 1')).toEqual([
        { status: 'PAID', count: rounds },
      ]);
      expect(sandbox.state(pointsStandIn).ledger.entries).toHaveLength(rounds);
      expect(
        [0, 1].flatMap((provider) => sandbox.state(paymentsStandIn, provider).ledger.entries),
      ).toHaveLength(rounds);
    },
  };
}
