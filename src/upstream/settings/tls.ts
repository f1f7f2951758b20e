import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { z } from 'zod';
import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import { variablePrefix } from '../../core/settings/upstream-variables.ts';
import { labelOf } from '../calls/attempt.ts';
import type { TlsOptions } from '../definition/upstream-options.ts';
import { readSetting } from './setting.ts';

const BEGINNING = '-----BEGIN ';

/** Accepts PEM text, perhaps on one line with `\n` for its breaks, or the path of a PEM file. */
const pem = z
  .string()
  .trim()
  .transform((given, context) => {
    try {
      const text = given.includes(BEGINNING) ? given.replaceAll('\\n', '\n') : readFileSync(given, 'utf8');
      if (text.includes(BEGINNING)) return text;
      context.addIssue('names a file that is not PEM text');
    } catch (error) {
      context.addIssue(`is neither PEM text nor a file that can be read (${labelOf(error)})`);
    }
    return z.NEVER;
  });

// Node silently ignores a CA that it can't parse, so certificates are checked here.
const certificates = pem.refine((text) => {
  try {
    return Boolean(new X509Certificate(text));
  } catch {
    return false;
  }
}, 'holds no certificate');

/**
 * Builds a provider's TLS context. Its `own` options are used alone. Without them, environment variables override the
 * upstream's `shared` options.
 */
export function readTls(
  reader: SettingsReader,
  upstream: string,
  shared: TlsOptions = {},
  own?: TlsOptions,
): SecureContext | undefined {
  const read = (option: keyof TlsOptions, schema: z.ZodType<string>): string | undefined => {
    const variable = `${variablePrefix(upstream)}_TLS_${option.toUpperCase()}`;
    if (!own && reader.has(variable)) return reader.optional(variable, schema);
    const setting = (own ?? shared)[option];
    if (!setting) return undefined;
    // A fallback is validated like literal text, because it may be a path that has to be read.
    const isFallback = typeof setting === 'object' && !reader.has(setting.variable);
    return readSetting(reader, upstream, (isFallback && setting.fallback) || setting, schema) || undefined;
  };
  const ca = read('ca', certificates);
  const cert = read('cert', certificates);
  const key = read('key', pem);
  const passphrase = read('passphrase', z.string().trim());
  if (!ca && !cert && !key) return undefined;

  const what = `The client certificate for ${upstream}`;
  if (!cert !== !key) reader.report(what, 'needs both a cert and a key');
  try {
    // The default authorities stay trusted, as a token endpoint or another provider may have a public certificate.
    return createSecureContext({ ca: ca && [...getCACertificates(), ca], cert, key, passphrase });
  } catch (error) {
    reader.report(what, `doesn't fit its key or passphrase (${labelOf(error)})`);
    return undefined;
  }
}
