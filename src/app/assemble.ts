import { join } from 'node:path';
import type { Admin } from '../admin/admin.ts';
import { Events } from '../core/events/events.ts';
import { createRuntime, type Runtime } from '../core/runtime.ts';
import { noTracer } from '../core/tracer.ts';
import type { Database } from '../database/database.ts';
import type { Db } from '../database/db.ts';
import type { Durable } from '../durable/durable.ts';
import type { Within } from '../durable/within/within.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { openFleet } from '../fleet/open-fleet.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Handlers } from '../gateway/handlers.ts';
import { logEvents } from '../observe/logs/log-events.ts';
import { openLogger } from '../observe/logs/logger.ts';
import { serveOnLoopback } from '../sandbox/serve-on-loopback.ts';
import { type Sandbox, startSandbox } from '../sandbox/public.ts';
import { guardStrayCalls } from '../upstream/stray-call-guard.ts';
import { Upstreams } from '../upstream/upstreams.ts';
import { absentDb } from './absent-db.ts';
import { HostWork } from './host-work.ts';
import type { AssemblyOptions } from './options.ts';
import { readSettings, type Settings } from './settings.ts';
import { Shutdown } from './shutdown.ts';
import { seedDemoRows, startDatabase } from './start-database.ts';

/** The running parts. Those that the options didn't ask for are undefined. */
export interface Assembly {
  readonly runtime: Runtime;
  readonly settings: Settings;
  readonly gateway: Gateway | undefined;
  readonly admin: Admin | undefined;
  readonly fleet: Fleet;
  readonly upstreams: Upstreams;
  readonly db: Db;
  readonly database: Database | undefined;
  readonly durable: Durable | undefined;
  readonly sandbox: Sandbox | undefined;
  /** Undefined without a schema or a webhook. */
  readonly handlers: Handlers | undefined;
  /** The address of the public port, or of the webhooks' port for stand-ins and tests. */
  readonly url: string | undefined;
  /** Set only if no signing key is configured, so that the gateway uses a development key. */
  readonly demoToken: string | undefined;
  readonly within: Within;
  readonly run: <T>(work: () => T) => T;
  readonly stop: () => Promise<void>;
}

/** The composition root of every way in. If any part fails to start, those before it are stopped again. */
export async function assemble(options: AssemblyOptions): Promise<Assembly> {
  const settings = await readSettings(options);
  const shutdown = new Shutdown();
  try {
    return await startParts(options, settings, shutdown);
  } catch (error) {
    // The reason why the start failed matters more than a failure to clean up after it.
    await shutdown.run().catch(() => {});
    throw error;
  }
}

async function startParts(
  options: AssemblyOptions,
  settings: Settings,
  shutdown: Shutdown,
): Promise<Assembly> {
  // Traces, logs and metrics listen first, so that they miss nothing.
  const events = new Events();
  const tracing =
    settings.traces && (await import('../observe/traces/tracing.ts')).startTracing(events, settings.traces);
  shutdown.defer(() => tracing?.stop());
  const { harness } = options;
  const runtime = createRuntime({ events, tracer: tracing?.tracer ?? noTracer, ...harness?.runtime });
  logEvents(runtime, openLogger(runtime, settings.logs, options.logTo ?? options.log));
  const names = settings.upstreams.map(({ definition }) => definition.name);
  const metrics =
    settings.admin && new (await import('../observe/metrics/metrics.ts')).Metrics(events, names);
  shutdown.defer(harness?.guardNetwork() ?? guardStrayCalls());
  shutdown.defer(() => runtime.services.close());

  const database =
    settings.database &&
    (harness?.openDatabase?.(runtime) ?? (await startDatabase(runtime, options, settings.database)));
  shutdown.defer(() => database?.close());

  const secrets = Object.fromEntries(
    settings.durable.webhooks.map((each) => [each.webhook.name, each.secrets[0]]),
  );
  // The stand-ins remember for as long as the embedded database does, because its rows refer to what they hold.
  const folder = database?.embedded && !options.throwaway ? join(options.dataFolder!, 'sandbox') : undefined;
  const sandbox =
    (await harness?.startSandbox({ secrets })) ??
    (settings.standIns.length > 0 ? await startSandbox(settings.standIns, { secrets, folder }) : undefined);
  shutdown.defer(() => sandbox?.stop());
  const upstreams = new Upstreams(runtime, settings.upstreams, sandbox?.urls);
  const fleet = await openFleet(runtime, upstreams, database);
  shutdown.defer(() => upstreams.close().finally(() => fleet.leave()));

  const durable =
    database &&
    (await (await import('../durable/durable.ts')).Durable.open(runtime, database, settings.durable, fleet));
  shutdown.defer(() => durable?.stop());
  const hostWork = new HostWork(runtime);
  shutdown.defer(() => hostWork.drain());
  const db = durable?.db ?? absentDb;
  if (database && !options.throwaway) await seedDemoRows(options, database);

  const parts = { runtime, upstreams, fleet, db, database, durable, sandbox };
  const front =
    settings.gateway && (await (await import('./start-gateway.ts')).prepareGateway(options, settings, parts));
  const serves = front !== undefined || settings.durable.webhooks.length > 0;
  const http = serves ? await import('../gateway/handlers.ts') : undefined;
  const handlers = await http?.openHandlers({
    runtime,
    options: options.gateway,
    webhooks: durable?.webhooks,
    graphql: front?.graphql,
  });
  shutdown.defer(() => handlers?.stop());
  let gateway: Gateway | undefined;
  const serving = (): Gateway | Handlers | undefined => (options.listen ? gateway : handlers);
  const operated = {
    ...parts,
    metrics: metrics!,
    demoTraffic: front?.demoTraffic,
    gateway: front && serving,
  };
  const signIn = {
    tokens: front?.graphql.settings.tokens ?? settings.operatorTokens,
    caller: options.gateway?.caller,
  };
  const admin =
    settings.admin &&
    (await (await import('../admin/admin.ts')).startAdmin(settings.admin, operated, signIn));
  shutdown.defer(() => admin?.close());
  await fleet.join(durable?.queues ?? [], (options.workers ?? true) && settings.durable.backgroundWork);
  if (options.listen) gateway = await front?.listen(handlers!);
  // Stand-ins and tests can't know where the host has mounted the webhooks, so they get a port of their own.
  const isSimulated = (sandbox ?? options.throwaway) && settings.durable.webhooks.length > 0;
  const own = !gateway && isSimulated ? await serveOnLoopback(handlers!.webhooks) : undefined;
  shutdown.defer(() => own?.close());
  // The admin port stays open while the handlers drain, so that an operator can watch.
  shutdown.defer(() => gateway?.drain() ?? handlers?.stop());
  const url = gateway?.url ?? own?.url;
  if (url) sandbox?.sendWebhooksTo([url]);
  shutdown.defer(() => events.emit('replica.stopping', {}));
  if (options.workers ?? true) durable?.start();
  events.emit('replica.started', { url: gateway?.url, adminUrl: admin?.url });

  return {
    ...parts,
    settings: { ...settings, gateway: front?.graphql.settings },
    gateway,
    admin,
    handlers,
    url,
    demoToken: front?.graphql.demoToken,
    within: durable?.within ?? (async (_client, work) => absentDb.unitOfWork(work)),
    run: (work) => hostWork.run(work),
    stop: () => shutdown.run(),
  };
}
