import { isDeepStrictEqual } from 'node:util';
import type { InterceptedAttempt, InterceptedCall } from '../../core/upstream-interceptor.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import type { StandInCall } from '../../sandbox/stand-in-provider.ts';
import type { StandInAnswer } from '../../sandbox/stand-in.ts';
import type { Failure } from '../history.ts';

/** A larger number is taken for a time, which a right stand-in may well renew. */
const LARGEST_AMOUNT = 1e12;

/** For each part of a state, how many items it holds and which amounts. */
type Measures = ReadonlyMap<string, string>;

interface Delivery {
  readonly attempt: InterceptedAttempt;
  readonly id: unknown;
  readonly changed: readonly string[];
  readonly after: Measures;
}

/** An operation whose repeat has changed these measures of its stand-in's state. */
export interface Suspicion extends Failure {
  readonly operation: string;
  /** Undefined if the answers have proved it, so that the state doesn't matter. */
  readonly changed: readonly string[] | undefined;
}

/**
 * Finds an operation that is declared idempotent, and whose stand-in does the work twice for one key. A right stand-in
 * may count or log its calls, so not every change is work. A repeat has done the work only if it answers with a new `id`,
 * or if it changes everything that any first delivery changes.
 */
export class IdempotencyJudge {
  readonly suspicions: Suspicion[] = [];
  /** What first deliveries have changed, by operation. */
  readonly work = new Map<string, Set<string>>();
  readonly #deliveries = new Map<string, Delivery>();
  readonly #parts = new WeakMap<object, string[][]>();
  #working = 0;
  #begun = 0;

  async watch(
    { upstream, operation: name, kind, attempt }: InterceptedCall & { readonly attempt: InterceptedAttempt },
    { standIn, state, seen, work }: StandInCall,
  ): Promise<{ answer: StandInAnswer; isDoneAgain: boolean }> {
    if (!this.#parts.has(standIn)) this.#parts.set(standIn, partsOf(standIn.createState()));
    const measure = (): Measures => measuresOf(state, this.#parts.get(standIn)!);
    const isJudged = kind === 'idempotentWrite' && seen.method !== 'GET' && this.#working === 0;
    const before = isJudged ? measure() : undefined;
    const begun = (this.#begun += 1);
    this.#working += 1;
    const answer = await work().finally(() => (this.#working -= 1));
    // Another call may have changed the state while this one's handler was waiting.
    if (!before || begun !== this.#begun || (answer.status ?? 200) >= 400)
      return { answer, isDoneAgain: false };

    const operation = `${upstream}.${name}`;
    const after = measure();
    const changed = [...after.keys()].filter((part) => after.get(part) !== before.get(part));
    const { id } = Object(answer.body) as { id?: unknown };
    const request = stringifyJson([
      operation,
      seen.provider,
      attempt.idempotencyKey,
      seen.method,
      seen.url,
      seen.body,
    ]);
    const first = this.#deliveries.get(request);
    if (!first) {
      this.#deliveries.set(request, { attempt, id, changed, after });
      this.work.set(operation, new Set([...(this.work.get(operation) ?? []), ...changed]));
    }
    if (!first || first.attempt === attempt) return { answer, isDoneAgain: false };

    const isRepeated = first.changed.length > 0 && first.changed.every((part) => changed.includes(part));
    const isProved =
      id !== undefined &&
      first.id !== undefined &&
      !isDeepStrictEqual(id, first.id) &&
      (isRepeated || after.size === 0 || changed.length > 0);
    const isDoneAgain = isProved || (isRepeated && isDeepStrictEqual(before, first.after));
    if (isDoneAgain) {
      const message =
        `${operation} is declared idempotent, but its stand-in did the work twice for one key. Declare it with write(), ` +
        'or send the key in the way that the service expects.';
      this.suspicions.push({
        kind: `idempotency ${operation}`,
        message,
        operation,
        changed: isProved ? undefined : changed,
      });
    }
    return { answer, isDoneAgain };
  }
}

/** The paths of the collections and values that a fresh state consists of. */
function partsOf(value: unknown, path: string[] = []): string[][] {
  const isRecord = typeof value === 'object' && value !== null && !(Symbol.iterator in value);
  const fields = isRecord && path.length < 4 ? Object.entries(value) : [];
  if (fields.length === 0) return value === undefined && path.length === 0 ? [] : [path];
  return fields.flatMap(([name, field]) => partsOf(field, [...path, name]));
}

function measuresOf(state: unknown, parts: readonly string[][]): Measures {
  const measures = new Map<string, string>();
  for (const path of parts) {
    let items = 0;
    const amounts: (number | bigint)[] = [];
    const seen = new Set<object>();
    const visit = (value: unknown): void => {
      if (typeof value === 'bigint' || typeof value === 'number') {
        if (value < LARGEST_AMOUNT) amounts.push(value);
        return;
      }
      items += 1;
      if (typeof value !== 'object' || value === null || seen.has(value) || ArrayBuffer.isView(value)) return;
      seen.add(value);
      for (const inner of value instanceof Map || value instanceof Set
        ? value.values()
        : Object.values(value))
        visit(inner);
    };
    visit(path.reduce((value, name) => (Object(value) as Record<string, unknown>)[name], state));
    measures.set(`${path.join('.')} items`, String(items)).set(`${path.join('.')} amounts`, amounts.join());
  }
  return measures;
}
