import { badInput, type BreakwaterError } from '../../core/breakwater-error.ts';
import type { DurableEvents } from '../../core/events/durable-events.ts';
import { WHOLE_REQUEST } from '../effects/effect-entry.ts';
import { hasCommitted } from '../effects/single-step.ts';
import type { EngineContext } from '../engine-context.ts';
import type { RunStore } from '../runs/run-store.ts';
import { responseLost, databaseHeld, keyInUse, keyReused, otherCaller } from './key-errors.ts';
import type { KeyOwner } from './key-owner.ts';
import { keyName, KeyTable, type StoredRequest, type RequestPart, runIdOfKey } from './key-table.ts';
import { KeyedRun } from './keyed-run.ts';

/** The chain of a split request is limited, because each part reads the rows of all the parts before it. */
const MAX_PARTS = 100;

export interface KeyedRequest extends KeyOwner {
  readonly key: string;
  /** The names of the request's root fields, shown to an operator. */
  readonly name: string;
  /** A hash of the request, by which a repeat is told from another request with the same key. */
  readonly fingerprint: string;
  /** Set where a router may have split its client's request into several, which all come with the one key. */
  readonly part?: RequestPart | undefined;
}

/** Returns the name under which an earlier format stored this request's key, if it did. */
export type KeyFinder = (request: KeyedRequest) => Promise<string | undefined>;

type Outcome = DurableEvents['idempotency.request']['outcome'];

/** Decides whether a request with an Idempotency-Key runs, gets a stored response, or is refused. */
export class IdempotencyKeys {
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #table: KeyTable;
  readonly #findKey: KeyFinder | undefined;

  constructor(engine: EngineContext, runs: RunStore, findKey: KeyFinder | undefined) {
    this.#engine = engine;
    this.#runs = runs;
    this.#table = new KeyTable(engine.runtime, engine.foreground);
    this.#findKey = findKey;
  }

  /**
   * Returns the stored response to this request, or else a `KeyedRun` with the right to execute it.
   *
   * A router may split one request into parts with the same key. Their rows form a chain, which every request walks
   * from its start, so no request gets past a row that has already run one of its fields.
   */
  async claim(request: KeyedRequest): Promise<{ response: string } | KeyedRun> {
    const { caller, key, tenant, fingerprint } = request;
    let link = (await this.#findKey?.(request)) ?? keyName(caller.id, key, ...(tenant ? [tenant] : []));
    for (let parts = 0; parts < MAX_PARTS; parts++) {
      const found = await this.#takeOrFind(runIdOfKey(link), request);
      if (found instanceof KeyedRun) return found;
      const response = this.#responseOf(found, request);
      if (found.fingerprint === fingerprint) {
        this.#emit('replayed');
        return { response };
      }
      link = keyName(link, found.link);
    }
    throw badInput('Idempotency-Key', `can't cover more than ${MAX_PARTS} requests of a router`);
  }

  async #takeOrFind(id: string, request: KeyedRequest, mayExpire = true): Promise<KeyedRun | StoredRequest> {
    const { name, tenant, fingerprint, part, callerFields } = request;
    const facts = { part, callerFields, ...this.#runs.newFacts(true) };
    const taken = await this.#table.take({ id, name, tenant, fingerprint, facts });
    if (!taken) {
      const known = await this.#table.find(id);
      if (!known) return this.#refuse('inUse', keyInUse());
      if (!known.isExpired || !mayExpire) return known;
      await this.#table.expire(id);
      return this.#takeOrFind(id, request, false);
    }
    const journal = (await this.#runs.journalsOf([taken.run], taken.lease, false))[0]!;
    this.#emit(journal.entries.size > 0 ? 'takenOver' : 'first');
    const { heldKey } = this.#engine.losses;
    if (heldKey !== undefined && taken.run.facts.madeInCopy !== heldKey) {
      await journal.release({});
      throw databaseHeld();
    }
    if (!hasCommitted(journal, WHOLE_REQUEST)) return new KeyedRun(this.#engine, journal);
    const error = responseLost();
    await journal.release({
      problem: 'It has made a commit and its answer was lost, so it never runs again.',
    });
    throw error;
  }

  /**
   * Returns the response of this request or of a sibling part, and throws if there is none. The chain must not go on
   * past a row without a response, because that row may still be deleted.
   */
  #responseOf(known: StoredRequest, { callerFields, fingerprint, part }: KeyedRequest): string {
    if ((known.callerFields ?? callerFields) !== callerFields) this.#refuse('reused', otherCaller());
    if (known.fingerprint !== fingerprint && !areSiblings(known.part, part))
      this.#refuse('reused', keyReused());
    if (known.response !== null) return known.response;
    return known.isAbandoned ? this.#refuse('takenOver', responseLost()) : this.#refuse('inUse', keyInUse());
  }

  #refuse(outcome: Outcome, error: BreakwaterError): never {
    this.#emit(outcome);
    throw error;
  }

  #emit(outcome: Outcome): void {
    this.#engine.runtime.events.emit('idempotency.request', { outcome });
  }
}

/** Whether two requests are different parts of one client operation. */
function areSiblings(known: RequestPart | null, part: RequestPart | undefined): boolean {
  if (!known || !part) return false;
  return known.of === part.of && !part.fields.some((field) => known.fields.includes(field));
}
