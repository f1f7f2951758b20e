import type { AttemptResult } from '../calls/attempt.ts';
import { findRefusal, resultOf } from '../calls/classification.ts';
import type { AnyOptions, Operation } from '../definition/operation.ts';
import type { Classification } from '../definition/operation-options.ts';
import { OTHER } from '../outcome.ts';
import { parseJson } from './exact-json.ts';
import type { RawAnswer } from './exchange.ts';
import { classifyGraphqlErrors, graphqlData } from './graphql-answer.ts';
import { retryAfterMs } from './headers.ts';

const utf8 = new TextDecoder();
const unreadable = Symbol('unreadable');

/** JSON, else text, and undefined when empty. Many servers send JSON objects and lists under another type. */
export function decodeBody({ body, headers }: RawAnswer): unknown {
  if (!body) return unreadable;
  if (body.length === 0) return undefined;
  const text = utf8.decode(body);
  const declaredJson = /[/+]json\s*(;|$)/i.test(String(headers['content-type']));
  if (!declaredJson && !/^\s*[[{]/.test(text)) return text;
  try {
    return parseJson(text);
  } catch {
    return declaredJson ? unreadable : text;
  }
}

/** Says what an HTTP answer means for this operation. */
export function readAnswer(
  answer: RawAnswer,
  { kind, options }: Operation,
  nothingDone: ReadonlySet<number>,
): Promise<AttemptResult> | AttemptResult {
  const { status, headers } = answer;
  const verbatim = status < 300 && options.answer && answer.body;
  const decoded = verbatim
    ? verbatim.toString(options.answer === 'text' ? 'utf8' : 'base64')
    : decodeBody(answer);
  // An error's status speaks for itself, unless the operation looks into bodies.
  if (decoded === unreadable && (status < 300 || options.classify) && !nothingDone.has(status)) {
    return { kind: 'unknown', problem: 'an unreadable answer', status };
  }
  const body = decoded === unreadable ? undefined : decoded;
  if (options.nullOn?.includes(status)) return { kind: 'done', value: null, status };

  const classification =
    options.classify?.({ status, headers, body }) ??
    (nothingDone.has(status) ? 'notSent' : undefined) ??
    (options.graphql ? classifyGraphqlErrors(status, body, kind, options.refusals) : undefined) ??
    classifyStatus(status, options);
  if (classification !== 'done') {
    return resultOf(classification, { body, status, retryAfterMs: retryAfterMs(headers) }, options);
  }
  return resultOf('done', { body: options.graphql ? graphqlData(body) : body, status }, options);
}

function classifyStatus(status: number, { inProgress, refusals }: AnyOptions): NonNullable<Classification> {
  if (inProgress?.includes(status)) return 'inProgress';
  const reason = refusals && findRefusal(refusals, (refusal) => refusal.status === status);
  if (reason) return { refused: reason };
  if (status < 300) return 'done';
  // A redirect that we didn't follow is unknown too: after a POST it often means that the work is done.
  return status >= 400 && status < 500 ? { refused: OTHER } : 'unknown';
}
