import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { graphqlClient, signUp, tokenFor } from '../../test/support/graphql-client.ts';
import type { Stage } from './stage.ts';

const PLACE_ORDER = `mutation ($productId: ID!, $quantity: Int!, $points: Int!) {
  placeOrder(productId: $productId, quantity: $quantity, points: $points) { id status }
}`;
const CREATE_PRODUCT =
  'mutation ($stock: Int!) { createProduct(name: "Lantern", price: 500, stock: $stock) { id } }';
const RETRYABLE = new Set(['DATABASE_BUSY', 'OUTCOME_UNKNOWN', 'IDEMPOTENCY_KEY_IN_USE']);
const REQUESTS_AT_ONCE = 32;
const PATIENCE_MS = 120_000;

// The stand-ins go by the start of a member's id.
const MEMBERS = ['poor-1', 'declined-1', ...Array.from({ length: 18 }, (_, index) => `rich-${index}`)];

/** Clients that behave as the manual says: one key for each order, repeated until there is an answer. */
export class Shoppers {
  readonly startingStock = new Map<string, number>();
  readonly answers = new Map<string, string>();
  readonly surprises: string[] = [];
  sent = 0;
  repeats = 0;
  outOfStock = 0;
  readonly #stage: Stage;
  readonly #tokens: string[] = [];
  readonly #connections = pLimit(REQUESTS_AT_ONCE);

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async openShop(orders: number) {
    const { url } = this.#stage.replicas[0]!;
    for (const member of MEMBERS) {
      await signUp(url, member);
      this.#tokens.push(await tokenFor(member));
    }
    const admin = graphqlClient(url, await tokenFor('admin', 'admin'));
    // The first sells out.
    for (const stock of [Math.ceil(orders / 10), ...Array<number>(7).fill(orders * 3)]) {
      this.startingStock.set((await admin(CREATE_PRODUCT, { stock })).data.createProduct.id, stock);
    }
  }

  /** All choices are made now, so that they follow from the seed and not from the order of answers. */
  plan(number: number, random: () => number) {
    const pick = <T>(options: T[]) => options[Math.floor(random() * options.length)]!;
    const token = pick(this.#tokens);
    const quantity = pick([1, 1, 2, 3]);
    const productId = pick([...this.startingStock.keys()]);
    const variables = { productId, quantity, points: pick([0, 100, 100, quantity * 500]) };
    return () => this.#order(number, token, variables);
  }

  async #order(number: number, token: string, variables: object) {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (let tries = 0; performance.now() < giveUpAt; tries += 1) {
      const answer = await this.#connections(() => {
        if (tries === 0) this.sent += 1;
        else this.repeats += 1;
        const client = graphqlClient(this.#stage.replicas[(number + tries) % 2]!.url, token);
        return client(PLACE_ORDER, variables, { 'idempotency-key': `order-${number}` }).catch(
          () => undefined,
        );
      });
      const order = answer?.data?.placeOrder;
      if (order) return void this.answers.set(order.id, order.status);
      if (answer?.code === 'OUT_OF_STOCK') return void (this.outOfStock += 1);
      if (answer && answer.status !== 503 && !RETRYABLE.has(answer.code!)) {
        return void this.surprises.push(`order-${number} was answered ${JSON.stringify(answer.errors)}`);
      }
      await setTimeout(500);
    }
    this.surprises.push(`order-${number} got no answer`);
  }
}
