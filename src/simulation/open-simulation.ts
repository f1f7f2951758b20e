import type { AssemblyOptions } from '../app/options.ts';
import type { Settings } from '../app/settings.ts';
import { startDatabase } from '../app/start-database.ts';
import { readTestOptions, type TestAppOptions } from '../app/testing/test-options.ts';
import { patch, type Restore, sharedPatches } from '../core/patch.ts';
import { createRuntime } from '../core/runtime.ts';
import { urlVariable } from '../core/settings/upstream-variables.ts';
import { StartupError } from '../core/startup-error.ts';
import { UsageError } from '../core/usage-error.ts';
import { Definition } from '../durable/definition.ts';
import { Schedule } from '../durable/schedules/schedule.ts';
import { Task } from '../durable/tasks/task.ts';
import { Webhook } from '../durable/webhooks/webhook.ts';
import { valueHiding } from '../observe/without-values.ts';
import { secretVariable } from '../signatures/webhook-secrets.ts';
import { guardStrayCalls } from '../upstream/stray-call-guard.ts';
import { usesHttp } from '../upstream/upstream-settings.ts';
import { REMEMBER_DATABASE, resetDatabase } from './reset-database.ts';
import { FIRST_DATE } from './run-history.ts';
import type { SharedDatabase } from './simulated-database.ts';
import type { Scenario, Simulation } from './simulation.ts';
import { patchGlobals } from './world/virtual-globals.ts';
import { TUNE_DATABASE } from './tune-database.ts';
import { patchNetwork } from './world/virtual-network.ts';
import { watchEventLoop } from './world/watch-event-loop.ts';
import { currentWorld, World } from './world/world.ts';

const patchProcess = sharedPatches(() => [
  ...patchGlobals(),
  ...patchNetwork(),
  watchEventLoop(),
  guardStrayCalls(),
  patch(valueHiding, 'isOn', () => () => !currentWorld()),
  ignoreRejectionsInWorlds(),
]);

/** Loads the application, migrates its database once, and gives both to `work`. The process is as before afterwards. */
export async function withSimulation<T>(
  given: TestAppOptions,
  scenario: Scenario,
  allow: readonly (Definition | string)[],
  work: (simulation: Simulation) => Promise<T>,
): Promise<T> {
  // Faults make errors, which would bury the story.
  const environment = { LOG_LEVEL: 'silent', ...given.environment };
  const { options: read, settings } = await readTestOptions({ ...given, environment });
  const options = { ...read, environment: { ...read.environment, ...webhookSecrets(settings) } };
  refuseRealParts(settings);
  const isAllowed = allowing(allow, settings);
  const restoreProcess = patchProcess();
  let shared: SharedDatabase | undefined;
  try {
    shared = await new World(0, FIRST_DATE).untracked(
      () => openSharedDatabase(options, settings),
      'preparing',
    );
    return await work({ scenario, options, settings, shared, isAllowed });
  } finally {
    restoreProcess();
    await shared?.database.close();
  }
}

/** A secret that is not set is generated at each start, but a stand-in signs with the same one for all replicas. */
function webhookSecrets({ durable }: Settings): Record<string, string> {
  return Object.fromEntries(
    durable.webhooks
      .filter(({ secrets }) => secrets.length > 0)
      .map(({ webhook, secrets }) => [
        webhook.options.secret?.variable ?? secretVariable(webhook.name),
        secrets.join(),
      ]),
  );
}

function refuseRealParts({ database, upstreams, gateway }: Settings): void {
  const problems = [
    database?.url && 'DATABASE_URL is set, but a simulation empties its database and controls its clock',
    gateway?.tokens.jwksUrl && 'JWKS_URL is set, but a simulation signs its own tokens',
    ...upstreams.map(
      ({ definition: { name, options }, providers }) =>
        providers && usesHttp(options) && `${name} needs a stand-in, with ${urlVariable(name)} unset`,
    ),
  ].filter((problem) => typeof problem === 'string');
  if (problems.length > 0)
    throw new StartupError(
      'Each history starts afresh, so a simulation uses only stand-ins and the embedded database:',
      problems,
    );
}

function allowing(allow: readonly (Definition | string)[], { durable }: Settings): Simulation['isAllowed'] {
  const known = [
    ...durable.workflows.map(({ name }) => ({ kind: 'workflow', name })),
    ...durable.tasks.map(({ name }) => ({ kind: 'task', name })),
    ...durable.schedules.map(({ schedule: { name } }) => ({ kind: 'schedule', name })),
  ];
  const allowed = allow.flatMap((given, index) => {
    const item = given instanceof Webhook ? given.task : given;
    const kind = item instanceof Task ? 'task' : item instanceof Schedule ? 'schedule' : 'workflow';
    const found = known.filter((each) =>
      item instanceof Definition
        ? each.kind === kind && each.name === item.name
        : each.name === item || each.name === `webhook.${item}`,
    );
    if (found.length > 0) return found;
    throw new UsageError(
      `allow[${index}] is not a workflow, saga, task, webhook or schedule of this application.`,
    );
  });
  return (run) => allowed.some(({ kind, name }) => kind === run.kind && name === run.name);
}

/** Its clock stands still, so that nothing that it has read of the catalog ever grows old. */
async function openSharedDatabase(
  options: AssemblyOptions,
  settings: Settings,
): Promise<SharedDatabase | undefined> {
  if (!settings.database) return undefined;
  const runtime = createRuntime({ clock: { now: () => FIRST_DATE, after: () => () => {} } });
  const database = await startDatabase(runtime, options, settings.database);
  try {
    const { Durable } = await import('../durable/durable.ts');
    await Durable.open(runtime, database, settings.durable);
    const connection = await database.embeddedServer!.connect();
    await connection.send([{ sql: `${TUNE_DATABASE}; ${REMEMBER_DATABASE}` }]);
    await resetDatabase((...call) => database.background.query(...call), true);
    return { database, connection };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** A server logs a rejection that nothing handles, and goes on. So a fault in work that nobody awaits must not end the test. */
function ignoreRejectionsInWorlds(): Restore {
  const listener = (error: unknown): void => {
    if (!currentWorld() && process.listenerCount('unhandledRejection') === 1) throw error;
  };
  process.on('unhandledRejection', listener);
  return () => void process.off('unhandledRejection', listener);
}
