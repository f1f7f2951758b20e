import type { DatabaseEvents } from './database-events.ts';
import type { DurableEvents } from './durable-events.ts';
import type { GatewayEvents } from './gateway-events.ts';
import type { OperationsEvents } from './operations-events.ts';
import type { UpstreamEvents } from './upstream-events.ts';

export type EventMap = DatabaseEvents & UpstreamEvents & DurableEvents & GatewayEvents & OperationsEvents;
export type EventName = keyof EventMap;

type Listener<Name extends EventName> = (event: EventMap[Name]) => void;

/**
 * The event bus through which layers report to logs and metrics. Listeners run synchronously, in the emitter's scope.
 */
export class Events {
  readonly #listeners = new Map<EventName, readonly Listener<never>[]>();

  on<Name extends EventName>(name: Name, listener: Listener<Name>): () => void {
    this.#listeners.set(name, [...this.#listenersOf(name), listener]);
    return () => {
      const others = this.#listenersOf(name).filter((other) => other !== listener);
      this.#listeners.set(name, others);
    };
  }

  emit<Name extends EventName>(name: Name, event: EventMap[Name]): void {
    for (const listener of this.#listenersOf(name)) {
      try {
        listener(event);
      } catch (error) {
        // A broken listener must not turn a committed write into a failure.
        process.emitWarning(error as Error);
      }
    }
  }

  #listenersOf<Name extends EventName>(name: Name): readonly Listener<Name>[] {
    return (this.#listeners.get(name) ?? []) as readonly Listener<Name>[];
  }
}
