import { z } from 'zod';
import type { Denial } from '../../core/events/upstream-events.ts';
import { findRefusal } from '../calls/classification.ts';
import type { OperationKind } from '../definition/operation.ts';
import type { Classification, Refusals } from '../definition/operation-options.ts';
import { OTHER } from '../outcome.ts';

const GraphqlResponse = z.object({
  data: z.unknown().optional(),
  errors: z
    .array(
      z.object({
        path: z.unknown().optional(),
        extensions: z.object({ code: z.unknown().optional() }).nullish(),
      }),
    )
    .nullish(),
});

const CALLERS_FAULT = new Set<unknown>([
  'BAD_REQUEST',
  'BAD_USER_INPUT',
  'FORBIDDEN',
  'GRAPHQL_PARSE_FAILED',
  'GRAPHQL_VALIDATION_FAILED',
  'NOT_FOUND',
  'UNAUTHENTICATED',
]);

/**
 * Classifies a GraphQL response by its errors, which often come with status 200. Returns undefined if the status can
 * decide.
 */
export function classifyGraphqlErrors(
  status: number,
  body: unknown,
  kind: OperationKind,
  refusals: Refusals | undefined,
): Classification {
  const { data, errors } = GraphqlResponse.safeParse(body).data ?? {};
  if (!errors?.length) return status < 300 && data == null ? 'unknown' : undefined;

  // An error in a mutation's selection comes after the mutation has run.
  if (kind !== 'read' && errors.some(({ path }) => Array.isArray(path) && path.length > 1)) return 'unknown';
  const codes = errors.map(({ extensions }) => extensions?.code);
  const reason = findRefusal(refusals, ({ code }) => code !== undefined && codes.includes(code));
  if (reason) return { refused: reason };
  const executed = data !== undefined || errors.some(({ path }) => path);
  if (kind !== 'read' && executed) return 'unknown';
  if (codes.every((code) => CALLERS_FAULT.has(code))) return { refused: OTHER };
  return status < 300 ? 'unknown' : undefined;
}

/** A GraphQL service says 401 and 403 by its errors' codes, often under status 200. */
export function graphqlDenial(body: unknown): Denial | undefined {
  const codes = GraphqlResponse.safeParse(body).data?.errors?.map(({ extensions }) => extensions?.code) ?? [];
  if (codes.includes('UNAUTHENTICATED')) return 'unauthorized';
  return codes.includes('FORBIDDEN') ? 'forbidden' : undefined;
}

export function graphqlData(body: unknown): unknown {
  return GraphqlResponse.safeParse(body).data?.data;
}
