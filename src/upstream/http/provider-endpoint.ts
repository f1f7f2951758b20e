import type { Clock } from '../../core/clock.ts';
import type { AttemptTerms, Failure } from '../calls/attempt.ts';
import { type AuthFunction, authorizationIn } from '../definition/auth.ts';
import type { Access } from '../settings/access.ts';
import { ACCEPTED_CODINGS } from './content-coding.ts';
import type { RawAnswer } from './http-attempt.ts';
import type { HeaderMap } from './headers.ts';
import { OAuth2Tokens } from './oauth2-tokens.ts';
import { type Message, Origin, type OriginOptions } from './origin.ts';
import { urlEncode } from './url-encoding.ts';

/** One provider's base URL, with its connections and credentials. */
export class Endpoint {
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

  constructor(url: URL, access: Access, options: OriginOptions, clock: Clock) {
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

  /** The path and query on the wire. */
  locate(path: string, query: string): string {
    const base = path.startsWith('/') ? this.#pathPrefix : this.#basePath;
    return withQuery(withQuery(base + path, this.#fixedQuery), query);
  }

  send(message: Message, terms: AttemptTerms): Promise<RawAnswer | Failure> {
    return this.#tokens
      ? this.#sendWithToken(this.#tokens, message, terms)
      : this.#origin.send(message, terms);
  }

  async close(): Promise<void> {
    await Promise.all([this.#origin.close(), this.#tokens?.close()]);
  }

  /** A 401 did nothing, so even a plain write may go once more, with a new token. */
  async #sendWithToken(
    tokens: OAuth2Tokens,
    message: Message,
    terms: AttemptTerms,
  ): Promise<RawAnswer | Failure> {
    const sendWith = (token: string): Promise<RawAnswer | Failure> =>
      this.#origin.send(
        { ...message, headers: { ...message.headers, authorization: `Bearer ${token}` } },
        terms,
      );
    const token = await tokens.get(terms);
    if (typeof token !== 'string') return token;
    const result = await sendWith(token);
    if (result.kind !== 'answer' || result.status !== 401) return result;
    const another = await tokens.replace(token, terms);
    return typeof another === 'string' ? sendWith(another) : (another ?? result);
  }
}

function withQuery(path: string, query: string): string {
  return query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path;
}
