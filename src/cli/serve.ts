import { flushCompileCache } from 'node:module';
import { noticesOf } from '../admin/status/notices.ts';
import { type Application, startApplication } from '../app/application.ts';
import { loadProject, type Project } from '../app/project/project.ts';
import { listenForRejections } from '../durable/unhandled-rejections.ts';
import { containerEndsWithNpmShell } from './process/npm-shell.ts';
import { stopRequest } from './process/stop-request.ts';
import { tuneMemory } from './process/tune-memory.ts';

/**
 * The extra time after the requests have drained, for running steps and for writes that were sent at the last moment.
 */
const LAST_WORK_MS = 30_000;
const NO_DRAIN_IN_CONTAINER =
  "npm is this container's first process, and on SIGTERM it will end before the gateway has drained. Make `node_modules/.bin/breakwater start` the container's command.";

/** Runs a project as this process, and ends the process once it has drained. */
export async function serve(root: string): Promise<never> {
  tuneMemory();
  const stopRequested = stopRequest();
  const project = await loadProject(root, process.env);
  const app = await startApplication(project);
  // Until this call, Node keeps the compile cache of every module in memory.
  flushCompileCache();

  let exitCode = 0;
  const crashed = Promise.withResolvers<void>();
  const crash = (source: string, error: unknown): void => {
    app.runtime.events.emit('background.failed', { source, error });
    exitCode = 1;
    crashed.resolve();
  };
  process.on('uncaughtException', (error) => crash('uncaughtException', error));
  listenForRejections((error) => crash('unhandledRejection', error));
  if (!app.settings.gateway.production) console.log(greeting(project, app));
  else if (containerEndsWithNpmShell()) console.warn(NO_DRAIN_IN_CONTAINER);

  await Promise.race([stopRequested, crashed.promise]);
  const gracePeriodMs = app.gateway.longestDrainMs + LAST_WORK_MS;
  app.runtime.clock.after(gracePeriodMs, () => {
    const error = new Error(`Work was still running ${gracePeriodMs / 1000} s after the request to stop.`);
    app.runtime.events.emit('background.failed', { source: 'shutdown', error });
    process.exit(1);
  });
  await app.stop();
  process.exit(exitCode);
}

function greeting(
  { demo, dataFolder }: Project,
  { gateway, admin, database, durable, settings, demoToken }: Application,
): string {
  const quote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const body = JSON.stringify({ query: demo?.operation ?? '{ __typename }' });
  const authorization = demoToken ? ` -H 'authorization: Bearer ${demoToken}'` : '';
  const facts = {
    GraphQL: gateway.url,
    Console: admin.url,
    Database: database && (database.embedded ? `embedded, in ${dataFolder}` : 'PostgreSQL'),
    Sandbox: settings.standIns.map(({ name }) => name).join(', '),
    Token: demoToken,
  };
  const notices = durable ? noticesOf(durable.replicaStatus(), Date.now()) : [];
  return [
    '\nBreakwater is ready.\n',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `  ${name.padEnd(9)} ${value}` : [])),
    ...notices.map(({ says }) => `\n${says}`),
    `\ncurl ${gateway.url} -H 'content-type: application/json'${authorization} -d ${quote(body)}\n`,
  ].join('\n');
}
