import { setTimeout } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Answer, graphqlClient, signUp, tokenFor } from '../../test/support/graphql-client.ts';
import type { Deployment } from './deployment.ts';
import type { Loss } from './replicated-database.ts';

const PLACE_ORDER = `mutation ($productId: ID!, $quantity: Int!, $points: Int!) {
  placeOrder(productId: $productId, quantity: $quantity, points: $points) { id status actionUrl }
}`;
const CANCEL_ORDER = 'mutation ($id: ID!) { cancelOrder(id: $id) { status } }';
const CREATE_PRODUCT =
  'mutation ($stock: Int!) { createProduct(name: "Lantern", price: 500, stock: $stock) { id } }';
const RETRYABLE = new Set(['DATABASE_BUSY', 'OUTCOME_UNKNOWN', 'IDEMPOTENCY_KEY_IN_USE']);
const REQUESTS_AT_ONCE = 32;
const PATIENCE_MS = 120_000;

// The stand-ins go by the start of a member's id.
const MEMBERS = Object.entries({ poor: 1, declined: 1, bounced: 1, later: 3, pending: 4, rich: 12 }).flatMap(
  ([kind, count]) => Array.from({ length: count }, (_, index) => `${kind}-${index}`),
);

export const TENANTS = ['north', 'south'];
/** The share of orders that are, to the letter, the other tenant's request. They must find no such product. */
const COPIED = 0.04;

interface Purchase {
  readonly tenant: string;
  readonly member: string;
  readonly key: string;
  readonly variables: { productId: string; quantity: number; points: number };
  /** What the buyer does about a PENDING order, and how long after its answer. The two may race. */
  readonly choice: { at: number; button: string } | undefined;
  readonly cancelAt: number | undefined;
  readonly firstReplica: number;
  /** Whether the client sends its request again when a failover may have lost the answer that it was given. */
  readonly repeatsAfterFailover: boolean;
}

/** It lasts from the last moment that the standby is sure to know until the standby is the primary. */
interface Failover {
  readonly loss: Promise<Loss>;
  endedAt: number;
}

/**
 * Clients that behave as the manual says: one key for each order, repeated until there is an answer. Orders come in
 * pairs, one in each tenant, with the same member and the same key.
 */
export class Clients {
  readonly startingStock = new Map<string, number>();
  readonly answers = new Map<string, string>();
  /** The tenant of each product and each order, by id. */
  readonly owners = new Map<string, string>();
  readonly lostForGood = new Set<string>();
  readonly oncePaid = new Set<string>();
  readonly askedToCancel = new Set<string>();
  /** The lost orders that a repeat of their key has made again. */
  readonly madeAgain = new Set<string>();
  readonly unexpectedAnswers: string[] = [];
  sent = 0;
  repeats = 0;
  outOfStock = 0;
  notTheirProduct = 0;
  pendingCharges = 0;
  readonly cancels = { CANCELLED: 0, PENDING: 0, CONFLICT: 0 };
  answeredPending = 0;
  readonly #deployment: Deployment;
  readonly #tokens = new Map<string, string>();
  readonly #unfinished: Promise<unknown>[] = [];
  readonly #failovers: Failover[] = [];
  readonly #purchases: Purchase[] = [];
  #started = 0;
  readonly #unanswered: LimitFunction;
  readonly #connections = pLimit(REQUESTS_AT_ONCE);

  constructor(deployment: Deployment, unansweredAtMost = Infinity) {
    this.#unanswered = pLimit(unansweredAtMost);
    this.#deployment = deployment;
  }

  async openShop(orders: number) {
    const { url } = this.#deployment.replicas[0]!;
    for (const member of MEMBERS) await signUp(url, member);
    for (const tenant of TENANTS) {
      for (const member of MEMBERS)
        this.#tokens.set(`${tenant} ${member}`, await tokenFor(member, '', { tenant }));
      const admin = graphqlClient(url, await tokenFor('admin', 'admin', { tenant }));
      // The first sells out.
      for (const stock of [Math.ceil(orders / 10), ...Array<number>(3).fill(orders * 3)]) {
        const { id } = (await admin(CREATE_PRODUCT, { stock })).data.createProduct;
        this.startingStock.set(id, stock);
        this.owners.set(id, tenant);
      }
    }
  }

  /** All choices are made now, so that they follow from the seed and not from the order of answers. */
  plan(orders: number, random: () => number) {
    const pick = <T>(options: T[]) => options[Math.floor(random() * options.length)]!;
    const products = Map.groupBy(this.startingStock.keys(), (id) => this.owners.get(id));
    const purchases = this.#purchases;
    for (let number = 0; number < orders; number++) {
      const tenant = TENANTS[number % 2]!;
      const twin = number % 2 === 1 ? purchases.at(-1) : undefined;
      const quantity = pick([1, 1, 2, 3]);
      const own = {
        productId: pick(products.get(tenant)!),
        quantity,
        points: pick([0, 100, 100, quantity * 500]),
      };
      const member = twin?.member ?? pick(MEMBERS);
      // Only the rich have points for a whole drill.
      if (/^(later|pending|bounced)/.test(member)) own.points = pick([0, 1]);
      const at = pick([0, 0, 100, 4_950]);
      purchases.push({
        tenant,
        member,
        choice: pick([
          { at, button: 'approve' },
          { at, button: 'approve' },
          { at, button: 'refuse' },
          undefined,
        ]),
        cancelAt: pick([undefined, undefined, at + 40 * random()]),
        firstReplica: pick([0, 1]),
        repeatsAfterFailover: pick([true, true, false]),
        key: twin?.key ?? `order-${number}`,
        variables: twin && random() < 2 * COPIED ? twin.variables : own,
      });
    }
  }

  /** Lets the planned orders go, up to this many in all. Resolves once those that it let go have their answers. */
  async sendUpTo(count: number) {
    const purchases = this.#purchases.slice(this.#started, count);
    this.#started += purchases.length;
    const answered = this.#unanswered.map(purchases, (purchase) => this.#order(purchase));
    this.#unfinished.push(answered);
    await answered;
  }

  /** Resolves once every order that was let go has its answer, and its buyer has done what they meant to. */
  async finished() {
    for (const work of this.#unfinished) await work;
  }

  /** An answer that comes while `failOver` runs may rest on commits that it loses. */
  async duringFailover(failOver: () => Promise<Loss>) {
    const failover = { loss: failOver(), endedAt: Infinity };
    this.#failovers.push(failover);
    const loss = await failover.loss;
    failover.endedAt = performance.now();
    for (const id of loss.orders) this.lostForGood.add(id);
    for (const id of this.lostForGood) if (loss.kept.has(id)) this.#noteMadeAgain(id);
    for (const id of loss.paid) this.oncePaid.add(id);
    return loss;
  }

  /** What is lost by the failovers that have overlapped a request, which has just been answered. */
  #lossesSince(sentAt: number) {
    return Promise.all(this.#failovers.filter(({ endedAt }) => endedAt > sentAt).map(({ loss }) => loss));
  }

  async #order(purchase: Purchase) {
    const { tenant, variables } = purchase;
    const isTheirs = this.owners.get(variables.productId) === tenant;
    const { answer, sentAt } = await this.#place(purchase);
    const order = answer?.data?.placeOrder;
    if (order && isTheirs && !this.answers.has(order.id)) {
      this.owners.set(order.id, tenant);
      this.answers.set(order.id, order.status);
      this.#unfinished.push(this.#afterAnswer(purchase, order, sentAt));
      if (order.status === 'PENDING') this.#unfinished.push(this.#follow(purchase, order));
    } else if (isTheirs && answer?.code === 'OUT_OF_STOCK') this.outOfStock += 1;
    else if (!isTheirs && answer?.code === 'NOT_FOUND') this.notTheirProduct += 1;
    else this.#noteUnexpected(purchase, answer);
  }

  #place(purchase: Purchase, isRepeat = false) {
    const { firstReplica, variables, key } = purchase;
    return this.#send(purchase, firstReplica, PLACE_ORDER, variables, key, isRepeat);
  }

  /** Takes back as much of an answer as a failover has lost. A repeat of the request must then give the same order. */
  async #afterAnswer(purchase: Purchase, { id, status }: { id: string; status: string }, sentAt: number) {
    const losses = await this.#lossesSince(sentAt);
    if (status === 'CANCELLED') this.#doubtCancellation(id, losses);
    const isLost = losses.some(({ orders }) => orders.has(id));
    if (losses.length === 0) return this.#noteMadeAgain(id);
    if (!purchase.repeatsAfterFailover) return;

    const repeat = await this.#place(purchase, true);
    const order = repeat.answer?.data?.placeOrder;
    // The lost order's items went back into stock, where others may have bought them.
    if (isLost && repeat.answer?.code === 'OUT_OF_STOCK') return;
    if (order?.id !== id) return this.#noteUnexpected(purchase, repeat.answer);
    if (this.answers.get(id) === 'PENDING') this.answers.set(id, order.status);
    await this.#afterAnswer(purchase, order, repeat.sentAt);
  }

  #noteMadeAgain(id: string) {
    if (this.lostForGood.delete(id)) this.madeAgain.add(id);
  }

  /** An order whose cancellation is lost goes on, and may be paid after all. */
  #doubtCancellation(id: string, losses: Loss[]) {
    if (losses.some(({ kept }) => kept.get(id) !== 'CANCELLED')) this.answers.set(id, 'PENDING');
  }

  async #follow(purchase: Purchase, { id, actionUrl }: { id: string; actionUrl: string | null }) {
    const { choice, cancelAt, key } = purchase;
    this.answeredPending += 1;
    this.pendingCharges += actionUrl ? 1 : 0;
    const choose = async () => {
      if (!actionUrl || !choice) return;
      await setTimeout(choice.at);
      const request = {
        method: 'POST',
        body: new URLSearchParams({ choice: choice.button }),
        signal: AbortSignal.timeout(1_000),
      };
      await fetch(actionUrl, request)
        .then((page) => page.text())
        .catch(() => {});
    };
    const cancel = async () => {
      if (cancelAt === undefined) return;
      await setTimeout(cancelAt);
      this.askedToCancel.add(id);
      const replica = 1 - purchase.firstReplica;
      const { answer, sentAt } = await this.#send(purchase, replica, CANCEL_ORDER, { id }, `cancel ${key}`);
      const losses = await this.#lossesSince(sentAt);
      if (answer?.code === 'NOT_FOUND' && (this.lostForGood.has(id) || this.madeAgain.has(id))) return;
      const said: string = answer?.code ?? answer?.data.cancelOrder.status;
      if (!Object.hasOwn(this.cancels, said)) return this.#noteUnexpected(purchase, answer);
      this.cancels[said as keyof Clients['cancels']] += 1;
      // A cancel that is under way is a promise too.
      this.answers.set(id, said === 'CONFLICT' ? 'PAID' : 'CANCELLED');
      if (said !== 'CONFLICT') this.#doubtCancellation(id, losses);
    };
    await Promise.all([choose(), cancel()]);
  }

  /** The answer is undefined if no final one came in time. `sentAt` is when the try that got it was sent. */
  async #send(
    { tenant, member }: Purchase,
    firstReplica: number,
    query: string,
    variables: object,
    key: string,
    isRepeat = false,
  ) {
    let sentAt = 0;
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (let tries = 0; performance.now() < giveUpAt; tries += 1) {
      const answer = await this.#connections(() => {
        sentAt = performance.now();
        if (tries > 0 || isRepeat) this.repeats += 1;
        else if (query === PLACE_ORDER) this.sent += 1;
        const { url } = this.#deployment.replicas[(firstReplica + tries) % 2]!;
        const client = graphqlClient(url, this.#tokens.get(`${tenant} ${member}`));
        return client(query, variables, { 'idempotency-key': key }).catch(() => undefined);
      });
      if (answer && answer.status !== 503 && !RETRYABLE.has(answer.code!)) return { answer, sentAt };
      await setTimeout(500);
    }
    return { answer: undefined, sentAt };
  }

  #noteUnexpected({ tenant, key }: Purchase, answer: Answer | undefined) {
    this.unexpectedAnswers.push(
      `${key} of ${tenant} was answered ${JSON.stringify(answer?.errors ?? answer?.data ?? 'never')}`,
    );
  }
}
