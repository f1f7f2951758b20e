import { type Clock, systemClock } from './clock.ts';
import { Events } from './events/events.ts';
import { Services } from './services.ts';
import { noTracer, type Tracer } from './tracer.ts';
import type { UpstreamInterceptor } from './upstream-interceptor.ts';

/** What every layer of one application shares. */
export interface Runtime {
  readonly clock: Clock;
  /** Returns a number from 0 up to, but not including, 1. */
  readonly random: () => number;
  readonly events: Events;
  readonly tracer: Tracer;
  readonly services: Services;
  /** Replaces the default limit on all the requests that wait for anything. Tests lower it. */
  readonly maxWaiters?: number | undefined;
  /** Replaces the pause between renewals of leases. A simulation lengthens it, because each costs real time. */
  readonly heartbeatMs?: number | undefined;
  /** Set only in tests. */
  readonly interceptor?: UpstreamInterceptor | undefined;
}

export function createRuntime(overrides: Partial<Runtime> = {}): Runtime {
  return {
    clock: systemClock,
    random: Math.random,
    events: new Events(),
    tracer: noTracer,
    services: new Services(),
    ...overrides,
  };
}
