import { join } from 'node:path';
import type { Admin } from '../admin/admin.ts';
import type { Runtime } from '../core/runtime.ts';
import { createScope, runInScope } from '../core/scope.ts';
import type { Environment } from '../core/settings/settings-reader.ts';
import type { Database } from '../database/database.ts';
import type { Db } from '../database/db.ts';
import type { Durable } from '../durable/durable.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { openFleet } from '../fleet/open-fleet.ts';
import { signToken } from '../gateway/auth/sign-token.ts';
import type { GatewaySettings } from '../gateway/gateway-settings.ts';
import { type Gateway, startGateway } from '../gateway/gateway.ts';
import type { LogDestination } from '../observe/logs/logger.ts';
import { type Sandbox, startSandbox } from '../sandbox/public.ts';
import { guardStrayCalls } from '../upstream/stray-call-guard.ts';
import { Upstreams } from '../upstream/upstreams.ts';
import { absentDb } from './absent-db.ts';
import { demoCaller } from './project/config.ts';
import { developmentKey } from './development-key.ts';
import type { Project } from './project/project.ts';
import { readSettings, type Settings } from './settings.ts';
import { Shutdown } from './shutdown.ts';
import { startAdminPort } from './start-admin-port.ts';
import { seedDemoRows, startDatabase } from './start-database.ts';
import { startObserving } from './start-observing.ts';

export interface ApplicationOptions {
  readonly environment: Environment;
  /** False leaves tasks, schedules and saga recovery to be run by hand. Default true. */
  readonly workers?: boolean;
  /** Keeps the embedded database in memory, and without demo rows. */
  readonly throwaway?: boolean;
  /** Takes each JSON line of the logs. Default: standard output. */
  readonly logTo?: LogDestination;
}

export interface Application {
  readonly runtime: Runtime;
  readonly settings: Settings;
  readonly gateway: Gateway;
  readonly admin: Admin;
  readonly fleet: Fleet;
  readonly upstreams: Upstreams;
  readonly db: Db;
  readonly database: Database | undefined;
  readonly durable: Durable | undefined;
  readonly sandbox: Sandbox | undefined;
  /** Set only if no signing key is configured, so that the gateway uses a development key. */
  readonly demoToken: string | undefined;
  /** Gives code outside any request, such as a test or a script, a scope in which upstreams can be called. */
  run<T>(work: () => T): T;
  /** Answers what was accepted, lets running work finish, and closes everything. Safe to call twice. */
  stop(): Promise<void>;
}

/** The composition root. If any part fails to start, those before it are stopped again. */
export async function startApplication(project: Project, options: ApplicationOptions): Promise<Application> {
  const settings = await readSettings(project, options.environment);
  const shutdown = new Shutdown();
  try {
    return await startParts(project, settings, options, shutdown);
  } catch (error) {
    await shutdown.run();
    throw error;
  }
}

async function startParts(
  project: Project,
  settings: Settings,
  { workers = true, throwaway = false, logTo }: ApplicationOptions,
  shutdown: Shutdown,
): Promise<Application> {
  const { runtime, metrics } = await startObserving(project, settings, logTo, shutdown);
  shutdown.defer(guardStrayCalls());

  const dataFolder = throwaway ? undefined : settings.dataFolder;
  const database =
    settings.database && (await startDatabase(runtime, project, settings.database, dataFolder));
  shutdown.defer(() => database?.close());

  const secrets = Object.fromEntries(
    settings.durable.webhooks.map((each) => [each.webhook.name, each.secrets[0]]),
  );
  // The stand-ins remember for as long as the embedded database does, because its rows refer to what they hold.
  const folder = database?.embedded ? dataFolder && join(dataFolder, 'sandbox') : undefined;
  const sandbox =
    settings.standIns.length > 0 ? await startSandbox(settings.standIns, { secrets, folder }) : undefined;
  shutdown.defer(() => sandbox?.stop());
  const upstreams = new Upstreams(runtime, settings.upstreams, sandbox && namedProviders(sandbox));
  const fleet = await openFleet(runtime, upstreams, database);
  shutdown.defer(() => upstreams.close().finally(() => fleet.leave()));

  const durable =
    database &&
    (await (await import('../durable/durable.ts')).Durable.open(runtime, database, settings.durable));
  shutdown.defer(() => durable?.stop());
  const db = durable?.db ?? absentDb;
  if (database && !throwaway) await seedDemoRows(project, database);

  const { gatewaySettings, demoToken } = await withKey(project, settings);
  let listening: Gateway | undefined;
  const dependencies = {
    runtime,
    metrics,
    upstreams,
    fleet,
    database,
    durable,
    sandbox,
    gateway: () => listening,
  };
  const admin = await startAdminPort(
    project,
    { ...settings, gateway: gatewaySettings },
    dependencies,
    shutdown,
  );
  await fleet.join(durable?.queues ?? []);
  const gateway = await startGateway({
    runtime,
    settings: gatewaySettings,
    schema: project.schema,
    options: project.config.gateway ?? {},
    root: project.root,
    ready: () => database?.isReachable() ?? true,
    db,
    keys: durable?.keys,
    webhooks: durable?.webhooks,
    demoToken,
  });
  listening = gateway;
  sandbox?.sendWebhooksTo([gateway.url]);
  shutdown.defer(() => gateway.drain());
  shutdown.defer(() => runtime.events.emit('replica.stopping', {}));
  if (workers) durable?.start();
  runtime.events.emit('replica.started', { url: gateway.url, adminUrl: admin.url });

  return {
    runtime,
    settings: { ...settings, gateway: gatewaySettings },
    gateway,
    admin,
    fleet,
    upstreams,
    db,
    database,
    durable,
    sandbox,
    demoToken,
    run: (work) => runInScope(createScope(runtime), work),
    stop: () => shutdown.run(),
  };
}

/**
 * Names the stand-ins' providers. Runs store a provider's name, so it must not depend on a port that changes at each
 * start.
 */
function namedProviders({ urls }: Sandbox): Record<string, string> {
  const named = Object.entries(urls).map(([upstream, list]) => [
    upstream,
    list.map((url, i) => `sandbox-${i + 1}=${url}`).join(),
  ]);
  return Object.fromEntries(named) as Record<string, string>;
}

async function withKey(
  { config }: Project,
  { gateway, dataFolder }: Settings,
): Promise<{ gatewaySettings: GatewaySettings; demoToken?: string }> {
  if (gateway.tokens.secret ?? gateway.tokens.jwksUrl) return { gatewaySettings: gateway };
  const tokens = { ...gateway.tokens, secret: await developmentKey(dataFolder) };
  const demoToken = await signToken(tokens, demoCaller(config));
  return { gatewaySettings: { ...gateway, tokens }, demoToken };
}
