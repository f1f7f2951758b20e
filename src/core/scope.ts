import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { Cancellation } from './cancellation.ts';
import type { Requester } from './requester.ts';
import type { Runtime } from './runtime.ts';
import { UsageError } from './usage-error.ts';
import type { WriteJournal } from './write-journal.ts';

/** Inside the 30 s after which federation routers give up on a subgraph. */
export const DEFAULT_DEADLINE_MS = 25_000;
/** A wait that may use up a request's time leaves this much of it for answering. */
export const ANSWER_MS = 1_000;

/** The reason of every scope's `answered`. */
export const ANSWERED = new Error('The request has its answer.');

/** Something that the client should know about an otherwise good answer. */
export interface Notice {
  readonly kind: 'stale' | 'fallback';
  readonly upstream: string;
  readonly ageMs?: number;
}

/** One request, or one piece of background work. It is where the database and the upstreams meet. */
export interface Scope extends Requester {
  /** Set anew once the request's token is verified. */
  callerId: string;
  readonly runtime: Runtime;
  /** On the runtime's clock. */
  readonly deadline: number;
  /** Fires when nobody waits for the answer any more. It stops reads, never a write that was sent. */
  readonly cancellation: Cancellation;
  /** Background work may not take what requests need. */
  readonly background: boolean;
  /** The client's headers, with names in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly notices: Notice[];
  /** Fires once the request has its answer. Undefined for work that has no such moment. */
  readonly answered: Cancellation | undefined;
  /** Set inside a unit of work or an update's change. No network call may start while it is open. */
  readonly transaction: { readonly open: boolean } | undefined;
  readonly journal: WriteJournal | undefined;
}

const storage = new AsyncLocalStorage<Scope>();

export function createScope(runtime: Runtime, given: Partial<Omit<Scope, 'runtime'>> = {}): Scope {
  const id = given.id ?? randomUUID();
  return {
    id,
    callerId: given.callerId ?? id,
    runtime,
    deadline: given.deadline ?? runtime.clock.now() + DEFAULT_DEADLINE_MS,
    cancellation: given.cancellation ?? new Cancellation(),
    background: given.background ?? false,
    headers: given.headers ?? {},
    notices: given.notices ?? [],
    answered: given.answered,
    transaction: given.transaction,
    journal: given.journal,
  };
}

export function runInScope<T>(scope: Scope, work: () => T): T {
  return storage.run(scope, work);
}

/** For a hook that can't wrap the work: the scope lasts for the rest of the async function that called the hook. */
export function enterScope(scope: Scope): void {
  storage.enterWith(scope);
}

/** For work that several share, which must not be cancelled with whoever asked first. */
export function outsideScope<T>(work: () => T): T {
  return storage.exit(work);
}

/** For work that is no effect of the run that it serves, such as fetching a token. */
export function outsideJournal<T>(work: () => T): T {
  const scope = storage.getStore();
  return scope?.journal ? storage.run({ ...scope, journal: undefined }, work) : work();
}

export function currentScope(): Scope | undefined {
  return storage.getStore();
}

export function requireScope(action: string): Scope {
  const scope = storage.getStore();
  if (scope) return scope;
  throw new UsageError(`${action} needs a request or a workflow around it. Elsewhere, wrap it in app.run().`);
}
