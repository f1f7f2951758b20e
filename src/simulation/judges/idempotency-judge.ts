import type { InterceptedAttempt, InterceptedCall } from '../../core/upstream-interceptor.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import { seededRandom } from '../../sandbox/seeded-random.ts';
import type { StandInCall } from '../../sandbox/stand-in-provider.ts';
import type { StandInAnswer } from '../../sandbox/stand-in.ts';
import type { Failure } from '../history.ts';
import type { World } from '../world/world.ts';
import {
  addedFields,
  addedValues,
  changedFields,
  keptFields,
  movedAmounts,
  type Snapshot,
  takeSnapshot,
} from './state-snapshot.ts';

type Fields = ReadonlySet<string>;

interface FirstDelivery {
  readonly operation: string;
  readonly attempt: InterceptedAttempt;
  readonly changed: Fields;
  readonly added: Snapshot;
}

interface Repeat {
  readonly first: FirstDelivery;
  readonly call: StandInCall;
  /** The fields to which it has added, although what the first delivery had added was still there. */
  readonly doubled: Fields;
  readonly isUndo: boolean;
}

export interface DoubleWork extends Failure {
  readonly operation: string;
  /**
   * Set if the evidence is that each repeat changes all that the first delivery has changed, which is these fields. That
   * delivery may have had nothing to do but be counted, which another delivery shows by changing more.
   */
  readonly fields?: Fields;
}

/** What the first deliveries of each operation have changed. */
export type FirstChanges = readonly Pick<FirstDelivery, 'operation' | 'changed'>[];

export function isMereCounting({ operation, fields }: DoubleWork, firsts: FirstChanges): boolean {
  return firsts.some(
    (first) =>
      fields &&
      first.operation === operation &&
      first.changed.size > fields.size &&
      fields.values().every((field) => first.changed.has(field)),
  );
}

/**
 * Finds an operation that is declared idempotent, and whose stand-in does the work twice for one key. A right stand-in
 * may count its calls, note the time or draw a request id, so a change alone proves nothing. An experiment tells these
 * apart: once the history is over, a repeated request is delivered again under a clock and random numbers that we choose.
 */
export class IdempotencyJudge {
  readonly #firsts = new Map<string, FirstDelivery>();
  readonly #repeats: Repeat[] = [];
  readonly #freshStates = new Map<object, unknown>();
  #working = 0;
  #begun = 0;

  get firstChanges(): FirstChanges {
    return [...this.#firsts.values()].map(({ operation, changed }) => ({ operation, changed }));
  }

  /** Delivers a request. `isRepeat` says whether the stand-in has accepted the same one with the same key before. */
  async watch(
    {
      upstream,
      operation: name,
      kind,
      attempt,
      isUndo,
    }: InterceptedCall & { attempt: InterceptedAttempt; isUndo: boolean },
    call: StandInCall,
    work: () => Promise<StandInAnswer>,
  ): Promise<{ answer: StandInAnswer; isRepeat: boolean }> {
    const { provider, method, url, body } = call.seen;
    const isJudged = kind === 'idempotentWrite' && method !== 'GET' && this.#working === 0;
    const before = isJudged ? this.#snapshot(call) : undefined;
    const begun = (this.#begun += 1);
    this.#working += 1;
    const answer = await work().finally(() => (this.#working -= 1));
    // Another call may have changed the state while this one's handler was waiting.
    if (!before || begun !== this.#begun || !isAccepted(answer)) return { answer, isRepeat: false };

    const operation = `${upstream}.${name}`;
    const after = this.#snapshot(call);
    const request = stringifyJson([operation, provider, attempt.idempotencyKey, method, url, body]);
    const first = this.#firsts.get(request);
    if (!first)
      this.#firsts.set(request, {
        operation,
        attempt,
        changed: changedFields(before, after),
        added: addedValues(before, after),
      });
    // One call of an SDK's function may send the same request twice on purpose.
    const isRepeat = first !== undefined && first.attempt !== attempt;
    if (isRepeat) {
      const added = addedFields(before, after);
      this.#repeats.push({
        first,
        call,
        doubled: new Set(
          keptFields(first.added, before)
            .values()
            .filter((field) => added.has(field)),
        ),
        isUndo,
      });
    }
    return { answer, isRepeat };
  }

  /** This changes the stand-ins' state, so nothing may look at that afterwards. */
  async judge(world: World): Promise<DoubleWork[]> {
    const found: DoubleWork[] = [];
    for (const repeat of this.#repeats.splice(0)) {
      const verdict = await this.#experiment(world, repeat);
      if (!verdict) continue;
      const { operation } = repeat.first;
      const message =
        `${operation} is declared idempotent, but its stand-in did the work twice for one key: ${verdict.evidence}.\n` +
        'Declare it with write(), send the key in the way that the service expects, or shorten its `keyLifetime`. ' +
        'If the stand-in only counts or logs its calls, give that field a name such as `calls`, `log` or `requestId`.';
      found.push({
        kind: `idempotency ${operation}`,
        message,
        operation,
        fields: verdict.fields,
        blames: verdict.fields && operation,
      });
    }
    return found;
  }

  async #experiment(
    world: World,
    { first, call, doubled, isUndo }: Repeat,
  ): Promise<{ evidence: string; fields?: Fields } | undefined> {
    const { now } = world;
    const deliver = async (
      variant: number,
    ): Promise<{ answer: StandInAnswer; said: Snapshot; state: Snapshot }> => {
      const random = seededRandom(world.seed, `experiment ${variant}`);
      world.skew = { clock: () => now + variant, random };
      const answer = await call.rehearse({ random }).finally(() => (world.skew = undefined));
      const { status = 200, body, html } = answer;
      const said = takeSnapshot(JSON.parse(stringifyJson([status, body, html])), undefined);
      return { answer, said, state: this.#snapshot(call) };
    };
    // The first of these renews a key that has expired since.
    await deliver(0);
    const one = await deliver(1);
    const alike = await deliver(1);
    const later = await deliver(2);
    if (![one, alike, later].every(({ answer }) => isAccepted(answer))) return undefined;

    // Under the same clock and random numbers, a renewed time or a redrawn id is no change. An item that is stored
    // under such a value shows only when they differ.
    const always = new Set([
      ...changedFields(one.state, alike.state),
      ...addedFields(alike.state, later.state),
    ]);
    const once = [...first.changed].filter((field) => !always.has(field));
    const amounts = movedAmounts(one.state, alike.state, later.state);
    if (amounts.size > 0) return { evidence: `each repeat changes an amount in ${named(amounts)}` };
    // Another answer alone may be a request's number or a version. HTTP lets the repeat of a PUT or a DELETE have any answer.
    if (!/^(PUT|DELETE)$/.test(call.seen.method) && changedFields(one.said, alike.said).size > 0) {
      const evidence = 'each repeat gets another answer';
      const added = addedFields(one.state, alike.state);
      if (added.size > 0) return { evidence: `${evidence}, and adds to ${named(added)}` };
      // The work may be kept in private fields.
      if (first.changed.size === 0) return { evidence, fields: first.changed };
    }
    if (once.length === 0 && first.changed.size > 0) {
      // An undo that is accepted even where there is nothing to undo may have done nothing but be counted.
      if (isUndo && isAccepted(await call.rehearse({ state: call.standIn.createState() }))) return undefined;
      return { evidence: `each repeat changes ${named(first.changed)}`, fields: first.changed };
    }
    // The stand-in does recognise a prompt repeat, and then leaves these fields alone.
    const again = once.filter((field) => doubled.has(field));
    return again.length > 0 ? { evidence: `a later repeat has added to ${named(again)}` } : undefined;
  }

  #snapshot({ standIn, state }: StandInCall): Snapshot {
    if (!this.#freshStates.has(standIn)) this.#freshStates.set(standIn, standIn.createState());
    return takeSnapshot(state, this.#freshStates.get(standIn));
  }
}

function isAccepted({ status = 200 }: StandInAnswer): boolean {
  return status < 400;
}

function named(fields: Iterable<string>): string {
  return [...new Set([...fields].map((field) => field.split('[]', 1)[0]))].join(', ');
}
