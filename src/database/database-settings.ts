import { z } from 'zod';
import { flag, type SettingsReader, wholeNumber } from '../core/settings-reader.ts';

export interface DatabaseSettings {
  /** Undefined for the embedded database. */
  readonly url: string | undefined;
  readonly poolSize: number;
  readonly backgroundPoolSize: number;
  readonly mayMigrate: boolean;
}

const postgresUrl = z
  .string()
  .trim()
  .regex(/^postgres(ql)?:\/\//i, {
    error: 'must be a URL such as postgres://user:password@host:5432/database',
  });

export function readDatabaseSettings(settings: SettingsReader): DatabaseSettings {
  return {
    url: settings.production
      ? settings.required('DATABASE_URL', postgresUrl, 'the PostgreSQL database to use')
      : settings.optional('DATABASE_URL', postgresUrl),
    poolSize: settings.optional('DATABASE_POOL_SIZE', wholeNumber(1, 1000)) ?? 10,
    backgroundPoolSize: settings.optional('DATABASE_BACKGROUND_POOL_SIZE', wholeNumber(1, 1000)) ?? 5,
    mayMigrate: settings.optional('DATABASE_MIGRATE', flag) ?? true,
  };
}
