import { hash } from 'node:crypto';
import { type FormattedExecutionResult, print } from 'graphql';
import { badInput, type BreakwaterError } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import { jsonInteger, parseJson } from '../../core/values/exact-json.ts';
import type { Db } from '../../database/db.ts';
import type { IdempotencyKeys } from '../../durable/idempotency/idempotency-keys.ts';
import { ownerOfKey } from '../../durable/idempotency/key-owner.ts';
import type { KeyedRun } from '../../durable/idempotency/keyed-run.ts';
import { isFromRouter, sharedName } from '../federation-routers.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { encodable } from '../values/encodable.ts';
import type { OperationPlan } from './operation-plan.ts';

export type KeyStore = Pick<IdempotencyKeys, 'claim'>;

export interface KeyClaim {
  readonly key: string;
  readonly plan: Pick<OperationPlan, 'document' | 'operation' | 'rootFields'>;
  readonly variables: Variables;
  readonly headers: Scope['headers'];
  readonly caller: { readonly id: string };
  readonly db: Db;
}

/** Gives the answer that is stored under a mutation's key, or else the right to run the mutation. */
export async function claimKey(
  keys: KeyStore,
  { key, plan, variables, headers, caller, db }: KeyClaim,
): Promise<{ stored: FormattedExecutionResult } | KeyedRun> {
  const claim = await keys.claim({
    ...ownerOfKey(caller, db),
    key,
    name: [...new Set(plan.rootFields.values())].join(', '),
    fingerprint: fingerprintOf(plan, variables),
    // A router sends `mutation { ours theirs alsoOurs }` here as two requests with one key.
    part: isFromRouter(plan, headers)
      ? { of: sharedName(plan), fields: [...plan.rootFields.keys()] }
      : undefined,
  });
  return 'response' in claim
    ? { stored: encodable(parseJson(claim.response)) as FormattedExecutionResult }
    : claim;
}

/** The key is bare, or quoted as a string of RFC 8941. */
export function parseKey(header: string): string {
  const quoted = /^"((?:[^"\\]|\\["\\])*)"$/.exec(header)?.[1];
  const key = quoted?.replaceAll(/\\(.)/g, '$1') ?? header;
  if (/^[\x20-\x7e]{1,255}$/.test(key)) return key;
  throw badKey('must be 1 to 255 printable ASCII characters');
}

export function badKey(problem: string): BreakwaterError {
  return badInput('Idempotency-Key', problem);
}

/** The same for the same request, however its document is spaced or its variables are ordered. */
function fingerprintOf({ document, operation }: KeyClaim['plan'], variables: Variables): string {
  return digest([print(document), operation.name?.value, variables]);
}

function digest(value: unknown): string {
  const sorted = (_: string, member: unknown): unknown => {
    if (typeof member === 'bigint') return jsonInteger(member);
    if (typeof member !== 'object' || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return hash('sha256', JSON.stringify(value, sorted), 'base64url');
}
