import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { Runtime } from '../../core/runtime.ts';
import { outsideJournal, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import { waitFor } from '../../resilience/wait.ts';
import {
  type AttemptResult,
  type AttemptOptions,
  type Authorized,
  labelOf,
  type PreparedRequest,
  type Send,
  type Sender,
} from '../calls/attempt.ts';
import { ownError } from '../calls/classification.ts';
import { copiedFromClient, type CredentialOwner, credentialOwner } from '../calls/credential-owner.ts';
import type { AuthFunction } from '../definition/auth.ts';
import type { Operation } from '../definition/operation.ts';
import { placesOf, validate } from '../definition/schema.ts';
import { authorize, callerRequest, tenantRequest, UnavailableToAuth } from '../tenants/authorize.ts';
import { requireTenant } from '../tenants/call-tenant.ts';
import type { UpstreamDefinition } from '../upstream.ts';
import { UpstreamError } from '../upstream-error.ts';
import type { BaseUrl, ProviderEndpoint } from './provider-endpoint.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import { addHeaders, forwardedHeaders, type HeaderMap, styledHeaders, withCookies } from './headers.ts';
import type { HttpRequest } from './origin.ts';
import { classifyResponse } from './classify-response.ts';
import { Route } from './route.ts';
import { urlEncode } from './url-encoding.ts';

interface HttpSenderConfig {
  readonly upstream: UpstreamDefinition;
  readonly operation: Operation;
  readonly provider: string;
  readonly providerIndex: number;
  readonly endpoint: ProviderEndpoint;
  readonly signWithinMs: number;
  readonly runtime: Runtime;
}

type Input = Readonly<Record<string, unknown>> & { readonly headers?: Readonly<Record<string, unknown>> };

/** What an auth function gave, and which of the client's headers it read to make that. */
interface Signature {
  readonly headers: HeaderMap;
  readonly clientHeadersRead: readonly string[];
}

const CONTENT_TYPES = {
  json: 'application/json',
  form: 'application/x-www-form-urlencoded',
  raw: 'application/octet-stream',
};

const USUAL_KEY_HEADER = 'idempotency-key';

export function keyHeaderOf({ kind, options }: Operation): string | undefined {
  const { idempotencyHeader = USUAL_KEY_HEADER } = options;
  return kind === 'idempotentWrite' && idempotencyHeader ? idempotencyHeader.toLowerCase() : undefined;
}

/** Turns an operation's input into an HTTP request, and its answer into a result. */
export class HttpSender implements Sender {
  readonly #config: HttpSenderConfig;
  readonly #route: Route;
  readonly #nothingDone: ReadonlySet<number>;
  readonly #keyHeader: string | undefined;

  constructor(route: string, config: HttpSenderConfig) {
    const { upstream, operation } = config;
    this.#config = config;
    this.#route = Route.parse(route);
    this.#nothingDone = new Set([
      429,
      ...(upstream.options.nothingDone ?? []),
      ...(operation.options.nothingDone ?? []),
    ]);
    this.#keyHeader = keyHeaderOf(operation);
  }

  async prepare(argument: unknown, scope: Scope): Promise<PreparedRequest> {
    const { upstream, operation, provider, endpoint } = this.#config;
    const { options } = operation;
    const { styles } = options;
    const input = (argument ?? {}) as Input;
    const path = this.#route.path(upstream.name, input, styles?.path);
    const query = options.query ? await this.#checked('query', input.query ?? {}) : input.query;
    const body = this.#encode(options.body ? await this.#checked('body', input.body) : input.body);

    const headers: HeaderMap = { ...endpoint.headers };
    if (body !== undefined) headers['content-type'] ??= CONTENT_TYPES[options.encoding ?? 'json'];
    if (options.answer) headers.accept = '*/*';
    const { forwardHeaders } = upstream.options;
    if (forwardHeaders) Object.assign(headers, forwardedHeaders(forwardHeaders, scope));
    const given =
      input.headers &&
      addHeaders({}, styles?.headers ? styledHeaders(input.headers, styles.headers) : input.headers);
    Object.assign(headers, given, endpoint.credentials);
    if (styles?.cookies)
      addHeaders(headers, { cookie: withCookies(headers.cookie, input.cookies ?? {}, styles.cookies) });

    const { method } = this.#route;
    const search = query ? urlEncode(query, options.arrays ?? 'repeat', styles?.query) : '';
    const { base, sign } = endpoint;
    // The headers are part of the identity only if they can differ between callers.
    const variesByCaller = forwardHeaders ?? input.headers ?? styles?.cookies ?? sign;
    const identity = (target: string): string =>
      `${target}\n${variesByCaller ? JSON.stringify(headers) : ''}\n${body?.toString('base64') ?? ''}`;

    if (typeof base === 'function' || (upstream.options.perTenant && sign)) {
      const tenant = requireTenant(scope, upstream.name);
      const ask = async ({ idempotencyKey }: AttemptOptions): Promise<Authorized> => {
        const at = typeof base === 'function' ? await base({ ...tenant }) : base;
        const request = { method, path: at.locate(path, search), body };
        const signed = await sign?.(tenantRequest({ ...request, ...tenant, provider, idempotencyKey }));
        const inUrl = endpoint.credentials.authorization ? undefined : at.authorization;
        const own = addHeaders({}, { authorization: inUrl, ...signed });
        const owner = this.#ownerOf(given ?? {}, { headers: own, clientHeadersRead: [] }, scope);
        const send: Send = (attemptOptions) =>
          this.#send(at, { ...request, headers: { ...headers, ...own } }, attemptOptions, owner);
        return { send, account: at.account };
      };
      return {
        identity: () => identity(`${path}?${search}`),
        authorize: (attemptOptions) => authorize(scope, attemptOptions, () => ask(attemptOptions)),
      };
    }

    const message: HttpRequest = { method, path: base.locate(path, search), headers, body };
    const signature = sign && (await this.#signature(sign, message, scope));
    Object.assign(headers, signature?.headers);
    const owner = this.#ownerOf(given ?? {}, signature, scope);
    return {
      identity: () => identity(message.path),
      send: (attemptOptions) => this.#send(base, message, attemptOptions, owner),
    };
  }

  /**
   * Finds whose credentials the request carries. A client's header can reach the provider through `forwardHeaders`, the
   * call's own headers, or an auth function.
   */
  #ownerOf(given: HeaderMap, signature: Signature | undefined, scope: Scope): CredentialOwner {
    const { upstream, endpoint } = this.#config;
    const forwarded = (upstream.options.forwardHeaders ?? []).map((name) => name.toLowerCase());
    const ours = [...endpoint.credentialNames, ...Object.keys(signature?.headers ?? {})];
    const passed = [...forwarded.filter((name) => !(name in given)), ...copiedFromClient(given, scope)];
    const names = [...passed.filter((name) => !ours.includes(name)), ...(signature?.clientHeadersRead ?? [])];
    const hasOwnCredentials = ours.length > 0 || forwarded.some((name) => name in endpoint.headers);
    return credentialOwner({ names, hasOwnCredentials }, scope);
  }

  async #send(
    base: BaseUrl,
    message: HttpRequest,
    attemptOptions: AttemptOptions,
    owner: CredentialOwner,
  ): Promise<AttemptResult> {
    const { upstream, operation, runtime, providerIndex } = this.#config;
    if (this.#keyHeader) message.headers[this.#keyHeader] = attemptOptions.idempotencyKey!;
    // Trace headers may carry our own baggage, which is not for tenants to see.
    if (!upstream.options.endpoint) Object.assign(message.headers, runtime.tracer.carrier());
    const result = await (runtime.interceptor?.attempt(
      { providerIndex, idempotencyKey: attemptOptions.idempotencyKey },
      () => base.send(message, attemptOptions),
    ) ?? base.send(message, attemptOptions));
    if (result.kind !== 'answer') return result;
    const carriedKey = attemptOptions.isWrite && (this.#keyHeader ?? USUAL_KEY_HEADER) in message.headers;
    const run = (): Promise<AttemptResult> =>
      classifyResponse(result, operation, this.#nothingDone, carriedKey, owner);
    try {
      const read = await run();
      // Only a `returns` schema can produce class instances, so only then are the bytes kept to parse again.
      if (read.kind !== 'done' || attemptOptions.isWrite || !operation.options.returns) return read;
      return { ...read, reparse: { run, bytes: result.body?.length ?? 0 } };
    } catch (error) {
      return ownError(error);
    }
  }

  async #checked(part: 'query' | 'body', value: unknown): Promise<unknown> {
    const { upstream, operation } = this.#config;
    const checked = await validate(operation.options[part], value);
    if (!checked.issues) return checked.value;
    throw new UsageError(
      `The ${part} of a call to ${upstream.name} doesn't fit its schema at ${placesOf(checked.issues)}.`,
    );
  }

  #encode(body: unknown): HttpRequest['body'] {
    const { graphql, encoding, arrays = 'brackets', styles } = this.#config.operation.options;
    if (graphql) return stringifyJson({ query: graphql, variables: body });
    if (body === undefined) return undefined;
    if (encoding === 'raw') return Buffer.from((body ?? '') as string);
    return encoding === 'form' ? urlEncode(body ?? {}, arrays, styles?.body) : stringifyJson(body);
  }

  async #signature(
    sign: AuthFunction,
    { method, path, body }: HttpRequest,
    scope: Scope,
  ): Promise<Signature> {
    const { upstream, provider, signWithinMs, runtime } = this.#config;
    const clientHeadersRead: string[] = [];
    const clientHeaders = new Proxy(scope.headers, {
      get(all, name): unknown {
        if (typeof name === 'string') clientHeadersRead.push(name);
        return Reflect.get(all, name);
      },
    });
    const signing = (async () => ({
      ...(await outsideJournal(() => sign(callerRequest({ provider, method, path, body, clientHeaders })))),
    }))();
    const waitMs = Math.min(signWithinMs, scope.deadline - runtime.clock.now());
    const headers = await waitFor(signing, runtime.clock, waitMs, scope.cancellation).catch(
      (error: unknown) => {
        if (error instanceof BreakwaterError || error instanceof UnavailableToAuth) throw error;
        const cause = new Error(`The auth function failed (${labelOf(error)}).`);
        throw new UpstreamError(upstream.name, 'failed', { cause });
      },
    );
    if (headers) return { headers: addHeaders({}, headers), clientHeadersRead };
    const cause = new Error('The auth function gave no headers in time.');
    throw scope.cancellation.reason ?? new UpstreamError(upstream.name, 'timeout', { cause });
  }
}
