import { resolve } from 'node:path';
import { z } from 'zod';
import { type AdminSettings, readAdminSettings } from '../admin/admin-settings.ts';
import { type Environment, SettingsReader } from '../core/settings/settings-reader.ts';
import { urlVariable } from '../core/settings/upstream-variables.ts';
import { type DatabaseSettings, readDatabaseSettings } from '../database/database-settings.ts';
import { type DurableSettings, readDurableSettings } from '../durable/durable-settings.ts';
import { type GatewaySettings, readGatewaySettings } from '../gateway/gateway-settings.ts';
import { type LogSettings, readLogSettings } from '../observe/logs/log-settings.ts';
import { readTraceSettings, type TraceSettings } from '../observe/traces/trace-settings.ts';
import type { StandIn } from '../sandbox/stand-in.ts';
import { readUpstreamSettings, type UpstreamSettings } from '../upstream/upstream-settings.ts';
import { loadStandIns, type Project } from './project/project.ts';

export interface Settings {
  readonly dataFolder: string;
  readonly gateway: GatewaySettings;
  readonly admin: AdminSettings;
  readonly logs: LogSettings;
  /** Undefined where tracing is off. */
  readonly traces: TraceSettings | undefined;
  /** Undefined for a project that needs no database. */
  readonly database: DatabaseSettings | undefined;
  readonly durable: DurableSettings;
  readonly upstreams: readonly UpstreamSettings[];
  /** The stand-ins to run: one for each upstream that has one and whose URL is not set. */
  readonly standIns: readonly StandIn[];
}

/** Throws one error that lists every problem. */
export async function readSettings(project: Project, environment: Environment): Promise<Settings> {
  const reader = new SettingsReader(environment);
  const available = reader.production ? [] : await loadStandIns(project.root);
  const standIns = available.filter(({ name }) => !reader.has(urlVariable(name)));
  const gateway = readGatewaySettings(reader);
  const settings = {
    dataFolder: readDataFolder(reader, project.root),
    gateway,
    admin: readAdminSettings(reader, gateway.port),
    logs: readLogSettings(reader),
    traces: readTraceSettings(reader),
    database: project.needsDatabase ? readDatabaseSettings(reader) : undefined,
    durable: readDurableSettings(reader, project.workflows),
    upstreams: readUpstreamSettings(reader, project.upstreams, new Set(standIns.map(({ name }) => name))),
    standIns,
  };
  reader.explainProduction();
  reader.assertValid();
  return settings;
}

export function readDataFolder(reader: SettingsReader, root: string): string {
  return resolve(root, reader.optional('DATA_DIR', z.string().trim()) ?? '.data');
}
