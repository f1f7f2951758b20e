import type { AttemptResult } from '../calls/attempt.ts';
import { findRefusal, resultOf } from '../calls/classification.ts';
import type { CredentialOwner } from '../calls/credential-owner.ts';
import { denialOf, UNAUTHORIZED, withDenial } from '../calls/denial.ts';
import type { AnyOptions, Operation } from '../definition/operation.ts';
import type { Classification } from '../definition/operation-options.ts';
import { OTHER } from '../outcome.ts';
import { bodyText, bodyValue, unreadable } from './response-body.ts';
import type { RawResponse } from './http-attempt.ts';
import { classifyGraphqlErrors, graphqlData, graphqlDenial } from './graphql-response.ts';
import { retryAfterMs } from './headers.ts';

const CONFLICT = 409;

/** Decides what an HTTP response means for this operation: done, refused, nothing done, in progress or unknown. */
export async function classifyResponse(
  answer: RawResponse,
  { kind, options }: Operation,
  nothingDone: ReadonlySet<number>,
  carriedKey: boolean,
  owner: CredentialOwner,
): Promise<AttemptResult> {
  const { status, headers } = answer;
  const decoded = decode(answer, status < 300 ? options.answer : undefined);
  // An error status can be classified without its body, unless the operation inspects bodies.
  const needsBody = status < 300 || options.classify || (options.graphql && kind !== 'read');
  if (decoded === unreadable && needsBody && !nothingDone.has(status) && status !== UNAUTHORIZED) {
    return { kind: 'unknown', problem: 'an unreadable answer', status };
  }
  const body = decoded === unreadable ? undefined : decoded;
  if (options.nullOn?.includes(status)) return { kind: 'done', value: null, status };

  const classification =
    options.classify?.({ status, headers, body }) ??
    (nothingDone.has(status) ? 'notSent' : undefined) ??
    (options.graphql ? classifyGraphqlErrors(status, body, kind, options.refusals) : undefined) ??
    classifyStatus(status, options);
  if (classification === 'done') {
    return await resultOf('done', { body: options.graphql ? graphqlData(body) : body, status }, options);
  }
  const received = { body, status, retryAfterMs: retryAfterMs(headers) };
  const result = await resultOf(classification, received, options);
  // Services answer 409 while another request with the same idempotency key is still running.
  const isRunning = carriedKey && status === CONFLICT && result.kind === 'refused' && result.reason === OTHER;
  if (isRunning) return resultOf('inProgress', received, options);
  return withDenial(result, denialOf(status) ?? (options.graphql ? graphqlDenial(body) : undefined), owner);
}

function decode(answer: RawResponse, form: AnyOptions['answer']): unknown {
  if (form === 'base64') return answer.body?.toString('base64') ?? unreadable;
  return form === 'text' ? bodyText(answer) : bodyValue(answer);
}

function classifyStatus(status: number, { inProgress, refusals }: AnyOptions): NonNullable<Classification> {
  if (inProgress?.includes(status)) return 'inProgress';
  const reason = refusals && findRefusal(refusals, (refusal) => refusal.status === status);
  if (reason) return { refused: reason };
  if (status < 300) return 'done';
  // A redirect that we didn't follow is unknown too: after a POST it often means that the work is done.
  return status >= 400 && status < 500 ? { refused: OTHER } : 'unknown';
}
