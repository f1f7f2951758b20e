import { type EntityMetadata, EventType } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';

const LOAD_EVENTS: readonly EventType[] = [EventType.onInit, EventType.onLoad];
const WRITE_EVENTS = Object.values(EventType).filter((event) =>
  /^(before|after)(Create|Update|Delete)$/.test(event),
);
const UNIT_EVENTS = Object.values(EventType).filter((event) => /Flush|Transaction/.test(event));

/**
 * Tells whether an entity has hooks or subscribers. Those may depend on the caller or send SQL, so they rule out
 * batching.
 */
export class Listeners {
  readonly #em: EntityManager;
  readonly #family: readonly EntityMetadata[];
  #subscribers = -1;
  #onLoad = false;
  #onWrite = false;

  /** Without `meta`, only subscribers to flushes and transactions count. */
  constructor(em: EntityManager, meta?: EntityMetadata) {
    this.#em = em;
    this.#family = [...em.getMetadata().getAll().values()].filter(({ root }) => root === meta?.root);
  }

  get onLoad(): boolean {
    this.#refresh();
    return this.#onLoad;
  }

  get onWrite(): boolean {
    this.#refresh();
    return this.#onWrite;
  }

  /** The user's own MikroORM may get subscribers at any time. */
  #refresh(): void {
    if (this.#em.getEventManager().getSubscribers().size !== this.#subscribers) this.#recompute();
  }

  #recompute(): void {
    const events = this.#em.getEventManager();
    const subscribers = events.getSubscribers();
    this.#subscribers = subscribers.size;
    const hasListeners = (kinds: readonly EventType[]): boolean =>
      this.#family.some((meta) => kinds.some((event) => events.hasListeners(event, meta)));
    this.#onLoad = hasListeners(LOAD_EVENTS);
    this.#onWrite =
      hasListeners(WRITE_EVENTS) ||
      [...subscribers].some((each) => UNIT_EVENTS.some((event) => event in each));
  }
}

export type TransactionEvent = `${'before' | 'after'}Transaction${'Start' | 'Commit' | 'Rollback'}`;

export async function announce(em: EntityManager, event: TransactionEvent): Promise<void> {
  const args = { em, uow: em.getUnitOfWork(), transaction: em.getTransactionContext() };
  await em.getEventManager().dispatchEvent(event as never, args as never);
}
