import type { SecureContext } from 'node:tls';
import { z } from 'zod';
import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import {
  type AuthFunction,
  basicAuthorization,
  type OAuth2Options,
  type Setting,
} from '../definition/auth.ts';
import type { AccessOptions } from '../definition/upstream-options.ts';
import { addHeaders, fitsInHeader, type HeaderMap } from '../http/headers.ts';
import { urlText } from './provider-list.ts';
import { readSetting } from './setting.ts';

/** The credentials, headers and parameters of one provider, with the environment's values filled in. */
export interface ProviderAccess {
  readonly headers: HeaderMap;
  readonly query: Readonly<Record<string, string>>;
  /** Headers that neither a client nor a call's input can replace. */
  readonly credentials: HeaderMap;
  readonly oauth2?: OAuth2Options<string>;
  readonly sign?: AuthFunction;
  readonly tls?: SecureContext;
}

// Values are trimmed, because a secret that comes from a file usually ends with a line break.
const text = z.string().trim();
const headerText = text.refine(fitsInHeader, 'holds a character that a header cannot carry');

/** Reads a provider's access settings. With `standIn`, credentials may be missing, because a stand-in asks for none. */
export function readAccess(
  reader: SettingsReader,
  upstream: string,
  options: AccessOptions,
  standIn: boolean,
): ProviderAccess {
  const read = (setting: Setting, schema: z.ZodType<string> = text): string =>
    readSetting(reader, upstream, setting, schema, standIn);
  const readAll = (settings: AccessOptions['headers'] = {}, schema?: z.ZodType<string>): HeaderMap =>
    Object.fromEntries(
      Object.entries(settings)
        .map(([name, setting]) => [name, read(setting, schema)])
        .filter(([, value]) => value),
    );

  const { auth } = options;
  const access = {
    headers: addHeaders({}, readAll(options.headers, headerText)),
    query: readAll(options.query),
    credentials: {},
  };
  if (typeof auth !== 'object') return { ...access, sign: auth };
  switch (auth.scheme) {
    case 'header': {
      const secret = read(auth.secret, headerText);
      return secret
        ? { ...access, credentials: addHeaders({}, { [auth.name]: auth.prefix + secret }) }
        : access;
    }
    case 'basic': {
      const user = read(auth.user);
      const password = read(auth.password);
      return user || password
        ? { ...access, credentials: { authorization: basicAuthorization(user, password) } }
        : access;
    }
    case 'oauth2': {
      const oauth2 = {
        tokenUrl: read(auth.tokenUrl, urlText),
        clientId: read(auth.clientId),
        clientSecret: read(auth.clientSecret),
        scope: read(auth.scope ?? '') || undefined,
        audience: read(auth.audience ?? '') || undefined,
        credentialsIn: auth.credentialsIn,
      };
      return oauth2.tokenUrl && oauth2.clientId ? { ...access, oauth2 } : access;
    }
  }
}
