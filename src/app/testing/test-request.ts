import { type ASTNode, type GraphQLFormattedError, print } from 'graphql';
import { parseJson, stringifyJson } from '../../core/values/exact-json.ts';
import { signToken } from '../../gateway/auth/sign-token.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Assembly } from '../assemble.ts';

const NEXT_EVENT = 'event: next\ndata: ';

export interface TestRequest {
  readonly variables?: Readonly<Record<string, unknown>>;
  /** The caller's id, alone or with scopes and further claims. Without it, no token is sent. */
  readonly as?:
    | string
    | {
        readonly id: string;
        readonly scopes?: readonly string[];
        readonly claims?: Readonly<Record<string, unknown>>;
      };
  readonly headers?: Readonly<Record<string, string>>;
}

// oxlint-disable-next-line typescript/no-explicit-any -- a test reads what it asked for, and may name its type
export type UncheckedData = any;

export interface TestAnswer<Data = UncheckedData> {
  readonly data: Data;
  readonly errors?: readonly GraphQLFormattedError[];
  readonly extensions?: Readonly<Record<string, unknown>>;
  /** The code of the first error. */
  readonly code: string | undefined;
  readonly status: number;
  readonly headers: Headers;
}

export async function sendTestRequest<Data>(
  app: Assembly,
  operation: string | ASTNode,
  request?: TestRequest,
): Promise<TestAnswer<Data>> {
  const response = await post(app, operation, request);
  return answerOf(response, await response.text());
}

/** Yields an answer for each server-sent event. If the subscription is refused, it yields only the refusal. */
export async function* streamTestRequest<Data>(
  app: Assembly,
  operation: string | ASTNode,
  request?: TestRequest,
): AsyncGenerator<TestAnswer<Data>, void> {
  const headers = { accept: 'text/event-stream', ...request?.headers };
  const response = await post(app, operation, { ...request, headers });
  if (!response.headers.get('content-type')?.startsWith('text/event-stream'))
    return yield answerOf(response, await response.text());
  let rest = '';
  for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split('\n\n');
    rest = events.pop()!;
    for (const event of events)
      if (event.startsWith(NEXT_EVENT)) yield answerOf(response, event.slice(NEXT_EVENT.length));
  }
}

/** Sends the request over HTTP with a real token, so that it meets every guard that a client would. */
async function post(
  { gateway, settings }: Assembly,
  operation: string | ASTNode,
  { variables, as, headers }: TestRequest = {},
): Promise<Response> {
  if (!gateway) throw new UsageError('There is no gateway to ask. Give startTestApp a `schema`.');
  const token =
    as === undefined
      ? undefined
      : await signToken(settings.gateway!.tokens, typeof as === 'string' ? { id: as } : as);
  const sent = new Headers({
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  });
  for (const [name, value] of Object.entries(headers ?? {})) sent.set(name, value);
  return fetch(gateway.url, {
    method: 'POST',
    headers: sent,
    body: stringifyJson({ query: typeof operation === 'string' ? operation : print(operation), variables }),
  });
}

function answerOf<Data>(response: Response, json: string): TestAnswer<Data> {
  const result = parseJson(json) as Pick<TestAnswer<Data>, 'data' | 'errors' | 'extensions'>;
  const code = result.errors?.[0]?.extensions?.code as string | undefined;
  return { ...result, code, status: response.status, headers: response.headers };
}
