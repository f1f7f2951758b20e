import { existsSync } from 'node:fs';
import { createRuntime } from '../core/runtime.ts';
import { SettingsReader } from '../core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../database/database-settings.ts';
import type { BeforeReplay } from '../durable/check/check-runs.ts';
import type { RunCheck } from '../durable/check/run-check.ts';
import { readDurableSettings } from '../durable/durable-settings.ts';
import { Schedule } from '../durable/schedules/schedule.ts';
import { Webhook } from '../durable/webhooks/webhook.ts';
import { guardStrayCalls } from '../upstream/stray-call-guard.ts';
import { sortDefinitions } from './definitions.ts';
import type { AssemblyOptions, BreakwaterOptions } from './options.ts';

/**
 * Replays the unfinished runs in the database against these definitions, as `breakwater check --runs` does. It takes the
 * options of `createBreakwater`, but starts nothing, migrates nothing, and only reads.
 */
export function checkRuns(options: BreakwaterOptions): Promise<RunCheck> {
  return checkRunsOf(options);
}

export async function checkRunsOf(options: AssemblyOptions, beforeReplay?: BeforeReplay): Promise<RunCheck> {
  const { environment = process.env, dataFolder, extensions } = options;
  const reader = new SettingsReader(environment);
  // A check that made a new, empty database would pass in a CI job that has forgotten DATABASE_URL.
  const settings = readDatabaseSettings(reader, dataFolder !== undefined && existsSync(dataFolder));
  // Leaving out the webhooks and schedules means that their secrets and other settings aren't needed.
  const replayed = sortDefinitions(options.definitions)
    .workflows.filter((each) => !(each instanceof Schedule))
    .map((each) => (each instanceof Webhook ? each.task : each));
  const durableSettings = readDurableSettings(reader, replayed);
  reader.assertValid();

  const { openDatabase } = await import('../database/open-database.ts');
  const { createEngine } = await import('../durable/create-engine.ts');
  const { checkStoredRuns } = await import('../durable/check/check-runs.ts');
  const runtime = createRuntime();
  for (const signal of durableSettings.signals.values()) runtime.services.provide(signal, signal);
  const database = await openDatabase(runtime, {
    ...options.database,
    settings: { ...settings, mayMigrate: false },
    entities: [],
    dataFolder,
    extensions,
  });
  const stopGuarding = guardStrayCalls();
  try {
    return await checkStoredRuns(
      createEngine(runtime, database, durableSettings),
      durableSettings,
      beforeReplay,
    );
  } finally {
    stopGuarding();
    await database.close();
  }
}
