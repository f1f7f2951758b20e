import { z } from 'zod';
import { isLoopback } from '../core/settings/loopback.ts';
import { type SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';

const HIGHEST_PORT = 65_535;

export interface AdminSettings {
  readonly host: string;
  readonly port: number;
  /** The shared token. If it is set, every request needs it or an operator's own, except those for the console's static files. */
  readonly token: string | undefined;
}

const token = z
  .string()
  .trim()
  .regex(/^[!-~]{32,}$/, {
    error: 'must be at least 32 ASCII characters without spaces, such as from `openssl rand -hex 32`',
  });

/** `publicPort` is undefined inside another service, whose PORT says nothing about which other ports are free. */
export function readAdminSettings(reader: SettingsReader, publicPort: number | undefined): AdminSettings {
  const host = reader.optional('ADMIN_HOST', z.string().trim()) ?? '127.0.0.1';
  if (publicPort === undefined && !reader.has('ADMIN_PORT'))
    reader.report('ADMIN_PORT', 'is not set; it is the port of the console and the metrics');
  const port =
    reader.optional('ADMIN_PORT', wholeNumber(0, HIGHEST_PORT)) ?? (publicPort ? publicPort + 1 : 0);
  if (port > HIGHEST_PORT) reader.report('ADMIN_PORT', 'is not set, and PORT + 1 is not a port');
  if (port !== 0 && port === publicPort) reader.report('ADMIN_PORT', 'must differ from PORT');
  return {
    host,
    port,
    token: isLoopback(host)
      ? reader.optional('ADMIN_TOKEN', token)
      : reader.required('ADMIN_TOKEN', token, 'what guards the admin port when ADMIN_HOST is not loopback'),
  };
}
