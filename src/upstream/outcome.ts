import { BreakwaterError } from '../core/breakwater-error.ts';
import type { OutputOf } from './definition/schema.ts';
import { UpstreamRefusal } from './upstream-refusal.ts';

interface Source {
  readonly upstream: string;
  /** The provider's name, with which later calls can be pinned to it. It is not meant for clients. */
  readonly provider: string;
}

/** The reason of a refusal that the operation doesn't declare. */
export const OTHER = 'other';

export type RefusalOf<Declared> =
  | {
      [Reason in keyof Declared & string]: {
        readonly reason: Reason;
        readonly body: Declared[Reason] extends { body: infer Body } ? OutputOf<Body> : unknown;
      };
    }[keyof Declared & string]
  | { readonly reason: typeof OTHER; readonly body: unknown };

export interface AnyRefusal {
  readonly reason: string;
  readonly body: unknown;
}

export type Done<Value> = Source & { readonly kind: 'done'; readonly value: Value };
export type Refused<Refusal = AnyRefusal> = Source &
  Refusal & { readonly kind: 'refused'; readonly status?: number };

/** The write was sent and got no answer. It may have happened, or may still happen. */
export type Unknown = Source & { readonly kind: 'unknown' };

export type Outcome<Value = unknown, Refusal = AnyRefusal> = Done<Value> | Refused<Refusal> | Unknown;

/** Returns the value of a write that was done. Any other outcome is thrown as the error that the client should see. */
export function unwrap<Value>(outcome: Outcome<Value>): Value {
  if (outcome.kind === 'done') return outcome.value;
  if (outcome.kind === 'refused') throw new UpstreamRefusal(outcome);
  const { upstream } = outcome;
  throw new BreakwaterError('OUTCOME_UNKNOWN', `${upstream} did not say what it did. It may have happened.`, {
    details: { upstream },
  });
}
