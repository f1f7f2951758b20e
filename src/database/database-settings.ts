import { z } from 'zod';
import { flag, type SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';
import { LIBPQ_VARIABLES } from './connections/target/connection-parameters.ts';
import { readPostgresTarget, type TargetSettings } from './connections/target/postgres-target.ts';

export interface DatabaseSettings extends Omit<TargetSettings, 'url'> {
  /** Undefined for the embedded database. */
  readonly url: string | undefined;
  readonly poolSize: number;
  readonly backgroundPoolSize: number;
  readonly mayMigrate: boolean;
}

const text = z.string().trim();

export function readDatabaseSettings(settings: SettingsReader, mayEmbed = true): DatabaseSettings {
  const { production } = settings;
  const url =
    production || !mayEmbed
      ? settings.required('DATABASE_URL', text, 'the PostgreSQL database to use')
      : settings.optional('DATABASE_URL', text);
  const libpqVariables = Object.fromEntries(
    [...Object.keys(LIBPQ_VARIABLES), 'HOME'].map((variable) => [
      variable,
      settings.optional(variable, variable === 'PGPASSWORD' ? z.string() : text),
    ]),
  );
  if (url)
    readPostgresTarget({ url, libpqVariables, production }, (variable, problem) =>
      settings.report(variable, problem),
    );
  return {
    url,
    libpqVariables,
    production,
    poolSize: settings.optional('DATABASE_POOL_SIZE', wholeNumber(1, 1000)) ?? 10,
    backgroundPoolSize: settings.optional('DATABASE_BACKGROUND_POOL_SIZE', wholeNumber(1, 1000)) ?? 5,
    mayMigrate: settings.optional('DATABASE_MIGRATE', flag) ?? true,
  };
}
