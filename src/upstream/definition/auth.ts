import { unescape } from 'node:querystring';
import type { FromEnv } from '../../core/settings/settings-reader.ts';
import type { Scope } from '../../core/scope.ts';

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

export interface RequestToSign {
  readonly provider: string;
  readonly method: string;
  /** The path with its query, exactly as it will be sent. */
  readonly path: string;
  readonly body: string | Buffer | undefined;
  readonly clientHeaders: Scope['headers'];
}

/** Runs once for each call and provider, in the caller's scope, and gives the headers to add. */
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
