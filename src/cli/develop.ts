import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { readDataFolder } from '../app/settings.ts';
import { assertProject, listSchemaFiles } from '../app/project/project-files.ts';
import { missingGenerator } from '../app/tools/type-generator.ts';
import { SettingsReader } from '../core/settings/settings-reader.ts';
import { StartupError } from '../core/startup-error.ts';
import { stopRequest } from './process/stop-request.ts';

const SOURCE_FILE = /(^\.env|(?<!\.generated|\.test|\.spec)\.([cm]?[jt]s|graphqls?|gql|json))$/i;
const OTHER_FOLDER = /(^|\/)(node_modules|\.[^/]+)(\/|$)|^(test|dist|coverage)(\/|$)/;
/** A save or a checkout causes several changes, so a restart waits for this long after the last one. */
const QUIET_MS = 100;
/** A request that hangs must not hold up the next try. */
const STOP_TIMEOUT_MS = 5000;

/** Runs the project in a child process, as Node can't unload a module. Ends on SIGINT or SIGTERM. */
export async function develop(root: string, environment: NodeJS.ProcessEnv): Promise<void> {
  assertProject(root);
  const reader = new SettingsReader(process.env);
  if (reader.has('NODE_ENV') && reader.production && reader.has('DATABASE_URL')) {
    throw new StartupError(
      `NODE_ENV ${reader.whyProduction}, and \`dev\` would run stand-ins against its DATABASE_URL. Use \`breakwater start\`, or set NODE_ENV=development.`,
    );
  }
  const dataFolder = readDataFolder(reader, root);
  const watcher = watch(root, {
    ignoreInitial: true,
    ignored(path, stats) {
      const name = relative(root, path).replaceAll(sep, '/');
      if (name === '' || name === '.env') return false;
      return path === dataFolder || OTHER_FOLDER.test(name) || (!!stats?.isFile() && !SOURCE_FILE.test(name));
    },
  });
  await once(watcher, 'ready');
  watcher.on('error', (error) => console.error(`Some changes may go unseen: ${String(error)}`));

  const server = new RestartingServer(root, environment);
  let pending: NodeJS.Timeout | undefined;
  watcher.on('all', (event, path) => {
    if (event.endsWith('Dir')) return;
    clearTimeout(pending);
    pending = setTimeout(() => {
      console.log(`\n${relative(root, path)} changed. Restarting.`);
      server.restart();
    }, QUIET_MS);
  });
  server.restart();

  await stopRequest();
  await watcher.close();
  clearTimeout(pending);
  await server.stop();
}

class RestartingServer {
  readonly #root: string;
  readonly #environment: NodeJS.ProcessEnv;
  #current = new AbortController();
  #ended = Promise.resolve();

  constructor(root: string, environment: NodeJS.ProcessEnv) {
    this.#root = root;
    this.#environment = environment;
  }

  restart(): void {
    const previous = this.stop();
    this.#current = new AbortController();
    this.#ended = this.#run(previous, this.#current.signal);
  }

  stop(): Promise<void> {
    this.#current.abort();
    return this.#ended;
  }

  /** The previous run holds the port and the embedded database until it has ended. */
  async #run(previous: Promise<void>, signal: AbortSignal): Promise<void> {
    const hasSdl = listSchemaFiles(this.#root).length > 0;
    const missing = hasSdl && missingGenerator();
    if (missing) console.warn(missing);
    const [typed] = await Promise.all([hasSdl && !missing ? this.#command('types', signal) : true, previous]);
    if (typed) await this.#command('start', signal);
    if (!signal.aborted) console.error('\nNot running. Waiting for a change.');
  }

  async #command(name: 'types' | 'start', signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    const child = spawn(process.execPath, [...process.execArgv, process.argv[1]!, name], {
      env: this.#environment,
      stdio: ['ignore', name === 'start' ? 'inherit' : 'ignore', 'inherit'],
    });
    signal.addEventListener('abort', () => terminate(child));
    const [code] = (await once(child, 'exit')) as [number | null];
    return code === 0;
  }
}

function terminate(child: ChildProcess): void {
  if (child.kill('SIGTERM')) setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS).unref();
}
