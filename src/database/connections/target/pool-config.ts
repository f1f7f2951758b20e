import type pg from 'pg';
import { StartupError } from '../../../core/startup-error.ts';
import { multiHostClient } from './multi-host-client.ts';
import type { PasswordFunction } from './password.ts';
import { readPostgresTarget, type TargetSettings } from './postgres-target.ts';

const KEEP_ALIVE_SECONDS = 10;

/** All that a pool needs but its size. `connectMs` holds for each host, unless the URL has a `connect_timeout`. */
export function poolConfig(
  settings: TargetSettings,
  password: PasswordFunction | undefined,
  connectMs: number,
): { Client: new () => pg.Client; connectionTimeoutMillis: number; options: string | undefined } {
  const target = readPostgresTarget(settings, (variable, problem) => {
    throw new StartupError(`${variable} ${problem}`);
  })!;
  const { parameters, addresses } = target;
  const perHostMs = parameters.connect_timeout ? parameters.connect_timeout * 1000 : connectMs;
  const config: pg.ClientConfig = {
    user: parameters.user,
    password: parameters.password,
    database: parameters.dbname,
    options: parameters.options,
    application_name: parameters.application_name,
    fallback_application_name: parameters.fallback_application_name || 'breakwater',
    keepAlive: parameters.keepalives !== '0',
    keepAliveInitialDelayMillis: (parameters.keepalives_idle ?? KEEP_ALIVE_SECONDS) * 1000,
  };
  return {
    Client: multiHostClient(target, { config, password, perHostMs }),
    options: parameters.options,
    connectionTimeoutMillis: perHostMs * addresses.length,
  };
}
