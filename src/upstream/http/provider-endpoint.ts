import type { Clock } from '../../core/clock.ts';
import { IdleMap } from '../../resilience/idle-map.ts';
import type { AttemptOptions, AttemptFailure } from '../calls/attempt.ts';
import { type AuthFunction, authorizationIn } from '../definition/auth.ts';
import type { ProviderAccess } from '../settings/access.ts';
import type { CallTenant } from '../tenants/call-tenant.ts';
import type { TenantLocator } from '../tenants/tenant-locator.ts';
import { ACCEPTED_CODINGS } from './content-coding.ts';
import type { RawResponse } from './http-attempt.ts';
import type { HeaderMap } from './headers.ts';
import { OAuth2Tokens } from './oauth2-tokens.ts';
import { type HttpRequest, Origin, type OriginOptions } from './origin.ts';
import { urlEncode } from './url-encoding.ts';

/** A tenant's connection pool is closed after this long without a call. */
const IDLE_POOL_MS = 30_000;

/** A base URL, as a request needs it. */
export interface BaseUrl {
  /** What the upstream's `account` function gave for this URL. */
  readonly account?: string | undefined;
  /** The Authorization header for credentials that the URL itself holds. */
  readonly authorization: string | undefined;
  /** Returns the full path and query to send, with the base URL's path and the fixed parameters. */
  locate(path: string, query: string): string;
  send(message: HttpRequest, attemptOptions: AttemptOptions): Promise<RawResponse | AttemptFailure>;
}

/** One provider's base URL, or its URL for each tenant, with its connections and credentials. */
export class ProviderEndpoint {
  readonly headers: Readonly<HeaderMap>;
  readonly credentials: Readonly<HeaderMap>;
  readonly sign: AuthFunction | undefined;
  /** The headers that `auth` sets on every call, so that a client's header of that name is never sent. */
  readonly credentialNames: readonly string[];
  readonly base: BaseUrl | ((tenant: CallTenant) => Promise<BaseUrl>);
  readonly #query: string;
  readonly #connections: { close(): Promise<void> };
  readonly #tokens: OAuth2Tokens | undefined;

  constructor(url: URL | TenantLocator, access: ProviderAccess, options: OriginOptions, clock: Clock) {
    const inUrl = url instanceof URL ? authorizationIn(url) : undefined;
    this.headers = {
      accept: 'application/json',
      'accept-encoding': ACCEPTED_CODINGS,
      'user-agent': 'breakwater',
      ...access.headers,
    };
    this.credentials = inUrl ? { authorization: inUrl, ...access.credentials } : access.credentials;
    this.sign = access.sign;
    this.credentialNames = [...Object.keys(this.credentials), ...(access.oauth2 ? ['authorization'] : [])];
    this.#query = urlEncode(access.query, 'repeat');
    this.#tokens = access.oauth2 && new OAuth2Tokens(access.oauth2, options, clock);
    if (url instanceof URL) {
      const origin = new Origin(url, options, clock);
      this.#connections = origin;
      this.base = this.#baseAt(url, (message, attemptOptions) => origin.send(message, attemptOptions));
      return;
    }
    const origins = new IdleMap<Origin>(clock, {
      create: (origin) => new Origin(new URL(origin), options, clock),
      keepMs: () => IDLE_POOL_MS,
      dispose: (origin) => origin.close(),
    });
    this.#connections = origins;
    this.base = async (tenant) => {
      const { url: own, account } = await url.addressOf(tenant);
      const base = this.#baseAt(own, (message, attemptOptions) =>
        origins.use(own.origin, (origin) => origin.send(message, attemptOptions)),
      );
      return { ...base, account };
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.#connections.close(), this.#tokens?.close()]);
  }

  #baseAt(url: URL, send: BaseUrl['send']): BaseUrl {
    const { pathname } = url;
    const prefix = pathname.replace(/(?<!\/)\/+$/, '');
    const fixedQuery = [url.search.slice(1), this.#query].filter(Boolean).join('&');
    const tokens = this.#tokens;
    return {
      authorization: authorizationIn(url),
      locate: (path, query) =>
        withQuery(withQuery((path.startsWith('/') ? prefix : pathname) + path, fixedQuery), query),
      send: tokens
        ? (message, attemptOptions) => this.#sendWithToken(tokens, send, message, attemptOptions)
        : send,
    };
  }

  /**
   * Sends with an OAuth2 token. A 401 means that nothing was done, so even a plain write is sent once more with a new
   * token.
   */
  async #sendWithToken(
    tokens: OAuth2Tokens,
    send: BaseUrl['send'],
    message: HttpRequest,
    attemptOptions: AttemptOptions,
  ): Promise<RawResponse | AttemptFailure> {
    const sendWith = (token: string): Promise<RawResponse | AttemptFailure> =>
      send({ ...message, headers: { ...message.headers, authorization: `Bearer ${token}` } }, attemptOptions);
    const token = await tokens.get(attemptOptions);
    if (typeof token !== 'string') return token;
    const result = await sendWith(token);
    if (result.kind !== 'answer' || result.status !== 401) return result;
    const another = await tokens.replace(token, attemptOptions);
    return typeof another === 'string' ? sendWith(another) : (another ?? result);
  }
}

function withQuery(path: string, query: string): string {
  return query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path;
}
