import type { Scope } from '../core/scope.ts';
import type { OperationPlan } from './execution/operation-plan.ts';

/** Apollo's routers add the subgraph and a number to an operation's name: Checkout__shop__0. */
const APOLLO_PART_NAME = /\w__\d+$/;
/** The HTTP client of Apollo's gateway for Node, by its present and its earlier name. */
const APOLLO_GATEWAY_AGENT = /^(minipass-fetch|make-fetch-happen)\//;
const HIVE_GATEWAY_ACCEPT = 'application/graphql-response+json, application/json, multipart/mixed';

/**
 * No standard marks a router's request, so known routers are recognised by their habits. Any other can say so in a
 * header.
 */
export function isFromRouter(
  { operation }: Pick<OperationPlan, 'operation'>,
  headers: Scope['headers'],
): boolean {
  const declared = headers['idempotency-scope'];
  if (declared !== undefined) return declared === 'root-fields';
  return (
    APOLLO_PART_NAME.test(operation.name?.value ?? '') ||
    APOLLO_GATEWAY_AGENT.test(String(headers['user-agent'])) ||
    String(headers.accept).startsWith(HIVE_GATEWAY_ACCEPT)
  );
}

/**
 * The operation's name without Apollo's number, so that it is the same in all the requests that a router makes for one
 * operation.
 */
export function sharedName({ operation }: Pick<OperationPlan, 'operation'>): string {
  return (operation.name?.value ?? '').replace(/__\d+$/, '');
}
