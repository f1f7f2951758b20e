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
  const { environment = process.env } = options;
  const reader = new SettingsReader(environment);
  const { upstreams, workflows, entities, standIns: listed } = sortDefinitions(options.definitions);
  for (const [kind, items] of Object.entries<readonly { name?: unknown }[]>({
    entity: entities,
    'stand-in': listed,
  }))
    for (const [name, namesakes] of Map.groupBy(items, (item) => String(item.name)))
      if (namesakes.length > 1)
        reader.report(`The ${kind} '${name}'`, 'is defined more than once; give each its own name');
  if (options.listen && !options.schema) reader.report('`listen`', 'needs a `schema` to serve');
  const standIns = listed.filter(({ name }) => !reader.production && !reader.has(urlVariable(name)));
  const gateway =
    options.schema &&
    (await import('../gateway/gateway-settings.ts')).readGatewaySettings(reader, options.listen === true);
  const settings = {
    gateway,
    admin: options.admin ? readAdminSettings(reader, options.listen ? gateway?.port : undefined) : undefined,
    operatorTokens:
      options.admin && !gateway && (reader.has('JWT_SECRET') || reader.has('JWKS_URL'))
        ? (await import('../gateway/auth/token-settings.ts')).readTokenSettings(reader)
        : undefined,
    // A host's logger may have other levels and formats, so outside a project an unknown one is no error.
    logs: readLogSettings(options.root ? reader : new SettingsReader(environment)),
    traces: options.traces ? readTraceSettings(reader) : undefined,
    database: readDatabase(reader, { ...options, environment }),
    durable: readDurableSettings(reader, workflows),
    upstreams: readUpstreamSettings(reader, upstreams, new Set(standIns.map(({ name }) => name))),
    standIns,
  };
  reader.explainProduction();
  reader.assertValid();
  return settings;
}

function readDatabase(reader: SettingsReader, options: AssemblyOptions): DatabaseSettings | undefined {
  const { environment = {} } = options;
  const { workflows, entities } = sortDefinitions(options.definitions);
  const needed = workflows.length + entities.length > 0;
  if (options.database === false) {
    if (needed) reader.report('`database`', 'is false, but only upstreams work without a database');
    return undefined;
  }
  // A host's DATABASE_URL may name another kind of database.
  if (!needed && !options.database && !/^\s*postgres/i.test(environment.DATABASE_URL ?? '')) return undefined;
  return readDatabaseSettings(reader, Boolean(options.dataFolder ?? options.throwaway));
}

export function readDataFolder(reader: SettingsReader, root: string): string {
  return resolve(root, reader.optional('DATA_DIR', z.string().trim()) ?? '.data');
}
