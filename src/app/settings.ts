import { resolve } from 'node:path';
import { z } from 'zod';
import { type AdminSettings, readAdminSettings } from '../admin/admin-settings.ts';
import { SettingsReader } from '../core/settings/settings-reader.ts';
import { urlVariable } from '../core/settings/upstream-variables.ts';
import { type DatabaseSettings, readDatabaseSettings } from '../database/database-settings.ts';
import { type DurableSettings, readDurableSettings } from '../durable/durable-settings.ts';
import type { TokenSettings } from '../gateway/auth/token-settings.ts';
import type { GatewaySettings } from '../gateway/gateway-settings.ts';
import { type LogSettings, readLogSettings } from '../observe/logs/log-settings.ts';
import { readTraceSettings, type TraceSettings } from '../observe/traces/trace-settings.ts';
import type { StandIn } from '../sandbox/stand-in.ts';
import { readUpstreamSettings, type UpstreamSettings } from '../upstream/upstream-settings.ts';
import { sortDefinitions } from './definitions.ts';
import type { AssemblyOptions } from './options.ts';

/** A part that is not in use has no settings. Its variables are not read, as they may be the host program's own. */
export interface Settings {
  readonly gateway: GatewaySettings | undefined;
  readonly admin: AdminSettings | undefined;
  /** For the operators of an admin port without a gateway. No development key stands in for a missing one. */
  readonly operatorTokens: TokenSettings | undefined;
  readonly logs: LogSettings;
  readonly traces: TraceSettings | undefined;
  readonly database: DatabaseSettings | undefined;
  readonly durable: DurableSettings;
  readonly upstreams: readonly UpstreamSettings[];
  /** The stand-ins to run: one for each upstream that has one and whose URL is not set. */
  readonly standIns: readonly StandIn[];
}

/** Throws one error that lists every problem. */
export async function readSettings(options: AssemblyOptions): Promise<Settings> {
  const reader = new SettingsReader(options.environment ?? process.env);
  const { upstreams, workflows, standIns: listed } = sortDefinitions(options.definitions);
  const standIns = listed.filter(({ name }) => !reader.production && !reader.has(urlVariable(name)));
  const gateway =
    options.schema && (await import('../gateway/gateway-settings.ts')).readGatewaySettings(reader);
  const settings = {
    gateway,
    admin: options.admin ? readAdminSettings(reader, options.listen ? gateway?.port : undefined) : undefined,
    operatorTokens:
      options.admin && !gateway && (reader.has('JWT_SECRET') || reader.has('JWKS_URL'))
        ? (await import('../gateway/auth/token-settings.ts')).readTokenSettings(reader)
        : undefined,
    logs: readLogSettings(reader),
    traces: options.traces ? readTraceSettings(reader) : undefined,
    database: readDatabase(reader, options),
    durable: readDurableSettings(reader, workflows),
    upstreams: readUpstreamSettings(reader, upstreams, new Set(standIns.map(({ name }) => name))),
    standIns,
  };
  reader.explainProduction();
  reader.assertValid();
  return settings;
}

export function readDatabase(reader: SettingsReader, options: AssemblyOptions): DatabaseSettings | undefined {
  const { workflows, entities } = sortDefinitions(options.definitions);
  const needed = workflows.length + entities.length > 0;
  if (options.database === false) {
    if (needed) reader.report('`database`', 'is false, but only upstreams work without a database');
    return undefined;
  }
  if (!needed && !options.database && !reader.has('DATABASE_URL')) return undefined;
  return readDatabaseSettings(reader, Boolean(options.dataFolder ?? options.throwaway));
}

export function readDataFolder(reader: SettingsReader, root: string): string {
  return resolve(root, reader.optional('DATA_DIR', z.string().trim()) ?? '.data');
}
