import { unescape } from 'node:querystring';
import type { Clock } from '../../core/clock.ts';
import type { AttemptTerms, Failure } from '../calls/attempt.ts';
import { type AuthFunction, basicAuthorization } from '../definition/auth.ts';
import type { Access } from '../settings/access.ts';
import type { RawAnswer } from './exchange.ts';
import type { HeaderMap } from './headers.ts';
import { OAuth2Tokens } from './oauth2-tokens.ts';
import { type Message, Origin, type OriginLimits } from './origin.ts';
import { urlEncode } from './url-encoding.ts';

/** One provider's base URL, with its connections and credentials. */
export class Endpoint {
  readonly headers: Readonly<HeaderMap>;
  readonly credentials: Readonly<HeaderMap>;
  readonly sign: AuthFunction | undefined;
  readonly #basePath: string;
  readonly #pathPrefix: string;
  readonly #fixedQuery: string;
  readonly #origin: Origin;
  readonly #tokens: OAuth2Tokens | undefined;

  constructor(url: URL, access: Access, limits: OriginLimits, clock: Clock) {
    const inUrl =
      (url.username || url.password) && basicAuthorization(unescape(url.username), unescape(url.password));
    this.headers = { accept: 'application/json', 'user-agent': 'breakwater', ...access.headers };
    this.credentials = inUrl ? { authorization: inUrl, ...access.credentials } : access.credentials;
    this.sign = access.sign;
    this.#basePath = url.pathname;
    this.#pathPrefix = url.pathname.replace(/\/+$/, '');
    this.#fixedQuery = [url.search.slice(1), urlEncode(access.query, 'repeat')].filter(Boolean).join('&');
    this.#origin = new Origin(url, limits, clock);
    this.#tokens = access.oauth2 && new OAuth2Tokens(access.oauth2, limits, clock);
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
    rejected?: string,
  ): Promise<RawAnswer | Failure> {
    const token = await tokens.get(terms, rejected);
    if (typeof token !== 'string') return token;
    const headers = { ...message.headers, authorization: `Bearer ${token}` };
    const result = await this.#origin.send({ ...message, headers }, terms);
    const expired = result.kind === 'answer' && result.status === 401 && rejected === undefined;
    return expired ? this.#sendWithToken(tokens, message, terms, token) : result;
  }
}

function withQuery(path: string, query: string): string {
  return query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path;
}
