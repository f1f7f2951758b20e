import type { Clock } from '../../core/clock.ts';
import type { AttemptOptions, AttemptFailure } from '../calls/attempt.ts';
import { type AuthFunction, authorizationIn } from '../definition/auth.ts';
import type { ProviderAccess } from '../settings/access.ts';
import { ACCEPTED_CODINGS } from './content-coding.ts';
import type { RawResponse } from './http-attempt.ts';
import type { HeaderMap } from './headers.ts';
import { OAuth2Tokens } from './oauth2-tokens.ts';
import { type HttpRequest, Origin, type OriginOptions } from './origin.ts';
import { urlEncode } from './url-encoding.ts';

/** One provider's base URL, with its connections and credentials. */
export class ProviderEndpoint {
  readonly headers: Readonly<HeaderMap>;
  readonly credentials: Readonly<HeaderMap>;
  readonly sign: AuthFunction | undefined;
  /** The headers that `auth` sets on every call, so that a client's header of that name is never sent. */
  readonly credentialNames: readonly string[];
  readonly #basePath: string;
  readonly #pathPrefix: string;
  readonly #fixedQuery: string;
  readonly #origin: Origin;
  readonly #tokens: OAuth2Tokens | undefined;

  constructor(url: URL, access: ProviderAccess, options: OriginOptions, clock: Clock) {
    const inUrl = authorizationIn(url);
    this.headers = {
      accept: 'application/json',
      'accept-encoding': ACCEPTED_CODINGS,
      'user-agent': 'breakwater',
      ...access.headers,
    };
    this.credentials = inUrl ? { authorization: inUrl, ...access.credentials } : access.credentials;
    this.sign = access.sign;
    this.credentialNames = [...Object.keys(this.credentials), ...(access.oauth2 ? ['authorization'] : [])];
    this.#basePath = url.pathname;
    this.#pathPrefix = url.pathname.replace(/\/+$/, '');
    this.#fixedQuery = [url.search.slice(1), urlEncode(access.query, 'repeat')].filter(Boolean).join('&');
    this.#origin = new Origin(url, options, clock);
    this.#tokens = access.oauth2 && new OAuth2Tokens(access.oauth2, options, clock);
  }

  /** Returns the full path and query to send, with the base URL's path and the fixed parameters. */
  locate(path: string, query: string): string {
    const base = path.startsWith('/') ? this.#pathPrefix : this.#basePath;
    return withQuery(withQuery(base + path, this.#fixedQuery), query);
  }

  send(message: HttpRequest, attemptOptions: AttemptOptions): Promise<RawResponse | AttemptFailure> {
    return this.#tokens
      ? this.#sendWithToken(this.#tokens, message, attemptOptions)
      : this.#origin.send(message, attemptOptions);
  }

  async close(): Promise<void> {
    await Promise.all([this.#origin.close(), this.#tokens?.close()]);
  }

  /**
   * Sends with an OAuth2 token. A 401 means that nothing was done, so even a plain write is sent once more with a new
   * token.
   */
  async #sendWithToken(
    tokens: OAuth2Tokens,
    message: HttpRequest,
    attemptOptions: AttemptOptions,
  ): Promise<RawResponse | AttemptFailure> {
    const sendWith = (token: string): Promise<RawResponse | AttemptFailure> =>
      this.#origin.send(
        { ...message, headers: { ...message.headers, authorization: `Bearer ${token}` } },
        attemptOptions,
      );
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
