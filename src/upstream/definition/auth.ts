import { unescape } from 'node:querystring';
import type { FromEnv } from '../../core/settings/settings-reader.ts';
import type { Scope } from '../../core/scope.ts';
import type { CallTenant } from '../tenants/call-tenant.ts';

/** Text, or the environment variable that holds it. */
export type Setting = string | FromEnv<string>;

export interface OAuth2Options<Text = Setting> {
  readonly tokenUrl: Text;
  readonly clientId: Text;
  readonly clientSecret: Text;
  readonly scope?: Text;
  readonly audience?: Text;
  /** Where the token endpoint expects the client's id and secret. In the Authorization header by default. */
  readonly credentialsIn?: 'header' | 'body';
}

/** `tenant`, `db` and `idempotencyKey` exist only on a `perTenant` upstream, and `clientHeaders` only on any other. */
export interface RequestToSign extends CallTenant {
  readonly provider: string;
  /** The method and the path are empty for an operation that is a function. */
  readonly method: string;
  /** The path with its query, exactly as it will be sent. */
  readonly path: string;
  readonly body: string | Buffer | undefined;
  /** The same in every attempt of a write, and undefined for a read. */
  readonly idempotencyKey: string | undefined;
  readonly clientHeaders: Scope['headers'];
}

/** Gives the headers to add. It runs once for each call and provider, or for each attempt on a `perTenant` upstream. */
export type AuthFunction = (
  request: RequestToSign,
) => Promise<Record<string, string>> | Record<string, string>;

export type Auth =
  | { readonly scheme: 'header'; readonly name: string; readonly prefix: string; readonly secret: Setting }
  | { readonly scheme: 'basic'; readonly user: Setting; readonly password: Setting }
  | ({ readonly scheme: 'oauth2' } & OAuth2Options)
  | AuthFunction;

export function bearer(token: Setting): Auth {
  return { scheme: 'header', name: 'authorization', prefix: 'Bearer ', secret: token };
}

export function apiKey(header: string, secret: Setting): Auth {
  return { scheme: 'header', name: header, prefix: '', secret };
}

export function basic(user: Setting, password: Setting): Auth {
  return { scheme: 'basic', user, password };
}

/** Authenticates with OAuth2's client credentials grant. */
export function oauth2(options: OAuth2Options): Auth {
  return { scheme: 'oauth2', ...options };
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function authorizationIn({ username, password }: URL): string | undefined {
  return username || password ? basicAuthorization(unescape(username), unescape(password)) : undefined;
}
