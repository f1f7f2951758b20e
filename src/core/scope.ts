import { randomUUID } from 'node:crypto';
import { type Actor, APPLICATION } from './actor.ts';
import { Cancellation } from './cancellation.ts';
import { ownStorage } from './own-storage.ts';
import type { Requester, ScopeDb } from './requester.ts';
import type { Runtime } from './runtime.ts';
import { UsageError } from './usage-error.ts';
import type { WriteJournal } from './write-journal.ts';

/** Federation routers give up on a subgraph after 30 s, so the default deadline is shorter. */
export const DEFAULT_DEADLINE_MS = 25_000;
/** A wait that could last until the request's deadline ends this much earlier, so that there is time to respond. */
export const ANSWER_MS = 1_000;

/** The reason with which `Scope.answered` is cancelled. */
export const ANSWERED = new Error('The request has its answer.');

/** Something that the client should know about an otherwise good answer. */
export interface Notice {
  readonly kind: 'stale' | 'fallback';
  readonly upstream: string;
  readonly ageMs?: number;
}

/** Returns a context's `db` if it is one of ours. An application may keep anything under that name. */
export function asScopeDb(db: unknown): ScopeDb | undefined {
  return typeof (db as Partial<ScopeDb> | null | undefined)?.lens?.id === 'string'
    ? (db as ScopeDb)
    : undefined;
}

/**
 * The context of one request or one piece of background work. The database and upstream layers never call each other,
 * and learn of each other only through the scope.
 */
export interface Scope extends Requester {
  /** Identifies the caller for fair queueing. It is replaced once the request's token is verified. */
  callerId: string;
  /** Who a verified token, or the admin port, says that the work is for. A run's own steps have none. */
  actor: Actor | undefined;
  /** The reason that an operator gave for an action, which the audit trail records. */
  readonly reason?: string | undefined;
  /** The `db` of the request or run, whose tenant upstream calls are made for. A request has it once its context is made. */
  db: ScopeDb | undefined;
  /** Set inside `asTenant`, where the tenant may be another than the run's own. */
  readonly chosenTenant?: string;
  readonly runtime: Runtime;
  /** The time by which the work must end, on the runtime's clock. */
  readonly deadline: number;
  /** Fires when nobody waits for the answer any more. It stops reads, never a write that was sent. */
  readonly cancellation: Cancellation;
  /** True for work that no client waits for. It may not use capacity that is reserved for requests. */
  readonly background: boolean;
  /** The client's headers, with names in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly notices: Notice[];
  /** Fires once the request has its response. Undefined for work that has no response, such as a workflow's step. */
  readonly answered: Cancellation | undefined;
  /** Set inside a unit of work or an update's change. No network call may start while it is open. */
  readonly transaction: { readonly open: boolean } | undefined;
  readonly journal: WriteJournal | undefined;
}

const storage = ownStorage<Scope>();

export function createScope(runtime: Runtime, given: Partial<Omit<Scope, 'runtime'>> = {}): Scope {
  const id = given.id ?? randomUUID();
  return {
    id,
    callerId: given.callerId ?? id,
    actor: given.actor,
    db: given.db,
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

/**
 * Sets the scope for the rest of the calling async function. Use it in a hook that can't wrap the work in `runInScope`.
 */
export function enterScope(scope: Scope): void {
  storage.enterWith(scope);
}

/** Runs work with no scope. Work that several callers share must not be cancelled when the first of them leaves. */
export function outsideScope<T>(work: () => T): T {
  return storage.exit(work);
}

/** Runs work without the run's journal. Fetching a token, for example, is not one of the run's effects. */
export function outsideJournal<T>(work: () => T): T {
  const scope = storage.getStore();
  return scope?.journal ? storage.run({ ...scope, journal: undefined }, work) : work();
}

export function currentScope(): Scope | undefined {
  return storage.getStore();
}

export function currentActor(): Actor {
  return storage.getStore()?.actor ?? APPLICATION;
}

/**
 * Returns the current scope if it is this instance's. Another instance's run or transaction is refused, because its
 * journal can't record what is done here.
 */
export function scopeOf(runtime: Runtime): Scope | undefined {
  const scope = storage.getStore();
  if (!scope || scope.runtime === runtime) return scope;
  if (!scope.journal && !scope.transaction?.open) return undefined;
  throw new UsageError(
    "One Breakwater instance can't be used inside a run or a transaction of another. Give both definitions to one instance.",
  );
}

/** Runs work in the current scope if that is this instance's, and otherwise in none. */
export function inScopeOf<T>(runtime: Runtime, work: () => T): T {
  return scopeOf(runtime) === storage.getStore() ? work() : storage.exit(work);
}

export function requireScope(action: string): Scope {
  const scope = storage.getStore();
  if (scope) return scope;
  throw new UsageError(
    `${action} needs a request or a workflow around it. Elsewhere, wrap it in breakwater.run(), or in app.run() in a test.`,
  );
}
