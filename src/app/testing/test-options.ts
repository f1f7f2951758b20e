import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { urlVariable, variablePrefix } from '../../core/settings/upstream-variables.ts';
import { StartupError } from '../../core/startup-error.ts';
import { definitionOf } from '../../upstream/upstream.ts';
import { sortDefinitions } from '../definitions.ts';
import type { AssemblyOptions, BreakwaterOptions } from '../options.ts';
import { readSettings, type Settings } from '../settings.ts';

/** With `definitions`, it takes the options of `createBreakwater`, and loads no project. */
export interface TestAppOptions extends Partial<BreakwaterOptions> {
  /** The project's folder. By default it is the working directory. */
  readonly root?: string;
  /**
   * The only variables that the application sees. `process.env` and `.env` are not read, as they may name real
   * services.
   */
  readonly environment?: Environment;
  /** True lets tasks, schedules and saga recovery run by themselves. */
  readonly workers?: boolean;
}

/** Loads the project, and checks that the test's settings are whole and name no real service. */
export async function readTestOptions({
  root = '.',
  environment: given,
  workers = false,
  definitions,
  ...more
}: TestAppOptions): Promise<{ options: AssemblyOptions; settings: Settings }> {
  const environment = {
    NODE_ENV: 'test',
    PORT: '0',
    ADMIN_PORT: '0',
    LOG_LEVEL: 'error',
    SHUTDOWN_DELAY_MS: '0',
    JWT_SECRET: given?.JWKS_URL ? undefined : randomBytes(32).toString('hex'),
    ...given,
  };
  const parts = definitions
    ? { definitions, listen: more.schema !== undefined }
    : await (await import('../project/project.ts')).loadProject(resolve(root), environment);
  const options = { ...parts, ...more, environment, workers, throwaway: true };
  return { options, settings: await checkedSettings(options) };
}

/** A variable that is "not set" may well be in `.env`, so the error says where a test's variables come from. */
async function checkedSettings(options: AssemblyOptions): Promise<Settings> {
  try {
    refuseRealServices(options);
    return await readSettings(options);
  } catch (error) {
    if (!(error instanceof StartupError) || error.problems.length === 0) throw error;
    throw new StartupError(
      'A test reads neither process.env nor .env. Set these in startTestApp({ environment }), or, for a NAME_URL, list a stand-in in `definitions` or export a stand-in from sandbox/:',
      error.problems,
    );
  }
}

/** Reports each upstream that would use its datasource's own `url`, which is usually the production service. */
function refuseRealServices({ definitions, environment = {} }: AssemblyOptions): void {
  const reader = new SettingsReader(environment);
  const { upstreams, standIns: listed } = sortDefinitions(definitions);
  const standIns = new Set(listed.map(({ name }) => name));
  for (const { name, options } of upstreams.map(definitionOf)) {
    const variable = urlVariable(name);
    // A test that allows a network for tenants' endpoints runs those endpoints itself.
    const callsTenants = options.endpoint && !reader.has(`${variablePrefix(name)}_ALLOWED_NETWORKS`);
    if ((options.url === undefined && !callsTenants) || standIns.has(name) || reader.has(variable)) continue;
    reader.report(variable, `is not set and ${name} has no stand-in, so a test would call the real service`);
  }
  reader.assertValid();
}
