import { z } from 'zod';
import { flag, type SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';
import { readTokenSettings, type TokenSettings } from './auth/token-settings.ts';

export interface GatewaySettings {
  readonly host: string;
  readonly port: number;
  readonly production: boolean;
  /** True only where NODE_ENV says so, because it shows unexpected errors to the client. */
  readonly development: boolean;
  readonly introspection: boolean;
  readonly corsOrigins: readonly string[];
  /** The time from failing readiness to closing the listener, so that a load balancer can notice. */
  readonly shutdownDelayMs: number;
  readonly tokens: TokenSettings;
}

const text = z.string().trim();

const origin = text
  .refine((value) => /^[a-z][a-z\d+.-]*:\/\/[^/*?#\s]+\/?$/i.test(value) && URL.canParse(value), {
    error: 'must list origins such as https://app.example.com, with commas between them and no path or *',
  })
  .transform((value) => new URL(value))
  .transform(({ protocol, host }) => `${protocol}//${host}`);

const origins = text.transform((list) => list.split(/[\s,]+/).filter(Boolean)).pipe(z.array(origin));

/** Where the gateway is mounted in another program's server, HOST and PORT are that program's, and are not read. */
export function readGatewaySettings(reader: SettingsReader, listens = true): GatewaySettings {
  const { production, development } = reader;
  const address = listens ? reader : undefined;
  return {
    host: address?.optional('HOST', text) ?? '127.0.0.1',
    port: address?.optional('PORT', wholeNumber(0, 65_535)) ?? 4000,
    production,
    development,
    introspection: reader.optional('INTROSPECTION', flag) ?? !production,
    corsOrigins: reader.optional('CORS_ORIGINS', origins) ?? [],
    shutdownDelayMs:
      reader.optional('SHUTDOWN_DELAY_MS', wholeNumber(0, 60_000)) ?? (production ? 1000 : 250),
    tokens: readTokenSettings(reader),
  };
}
