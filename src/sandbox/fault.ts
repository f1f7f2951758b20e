import { z } from 'zod';
import { UsageError } from '../core/usage-error.ts';

/** The index of the provider that the fault affects. By default it affects all. */
const provider = z.int().min(0).optional();

const calls = {
  provider,
  /** The route that the fault affects, as the stand-in spells it. By default it affects all. */
  route: z.string().optional(),
  /** The fault ends after it has affected this many calls. By default it lasts until it is healed. */
  times: z.int().min(1).optional(),
  /** The chance that the fault affects a call, drawn from the sandbox's seed. Default 1. */
  probability: z.number().min(0).max(1).optional(),
};

/** Whether the fault happens before the stand-in does the work (the default) or after. */
const when = z.enum(['before', 'after']).optional();
const ms = z.number().min(0);

const faultSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('slow'), ms, when, ...calls }),
  z.strictObject({ kind: z.literal('hang'), when, ...calls }),
  z.strictObject({
    kind: z.literal('status'),
    status: z.int().min(200).max(599),
    headers: z.record(z.string(), z.string()).optional(),
    when,
    ...calls,
  }),
  z.strictObject({ kind: z.literal('drop'), when, ...calls }),
  // A late call is never answered. Its work is done `ms` after the caller gave up, or without `ms` when the fault is
  // healed.
  z.strictObject({ kind: z.literal('late'), ms: ms.optional(), ...calls }),
  // This fault affects the webhooks that the stand-in sends. A late one waits for `ms`, or else until the fault is
  // healed.
  z.strictObject({
    kind: z.literal('webhook'),
    delivery: z.enum(['early', 'late', 'twice', 'never']),
    ms: ms.optional(),
    ...calls,
  }),
  z.strictObject({ kind: z.literal('dead'), provider }),
]);

export type Fault = z.infer<typeof faultSchema>;

/** A fault that affects single calls, rather than the whole provider. */
export type CallFault = Exclude<Fault, { kind: 'dead' | 'webhook' }>;

export type WebhookFault = Extract<Fault, { kind: 'webhook' }>;

/**
 * Validates a fault and returns a copy. Types aren't enough, as faults also come from the console and from untyped
 * scripts.
 */
export function checkFault(fault: Fault): Fault {
  const { data, error } = faultSchema.safeParse(fault);
  if (error) throw new UsageError(`This is not a fault that the sandbox knows:\n${z.prettifyError(error)}`);
  return data;
}
