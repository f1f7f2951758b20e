import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter } from 'node:path';
import { run, succeeds } from '../support/linked-project.ts';
import { until } from '../support/until.ts';

/** A stranger's shell: the machine's own Node, not the one that this checkout pins. */
export const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(HOME|NODE_EXTRA_CA_CERTS|\w+_proxy|npm_config_(registry|cache|userconfig|cafile))$/i.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

export const npm = (cwd: string, ...args: string[]) => succeeds(run('npm', args, cwd, environment));

/** Runs a program until the end of the block, and returns once its output matches `ready`. */
export async function startProgram(
  file: string,
  args: string[],
  cwd: string,
  settings: object,
  ready: RegExp,
) {
  const child = spawn(file, args, { cwd, env: { ...environment, ...settings }, detached: true });
  const closed = once(child, 'close');
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));

  async function stop(sent: NodeJS.Signals = 'SIGTERM') {
    if (!hasEnded()) process.kill(-child.pid!, sent);
    const [code, signal] = await closed;
    return { code, signal };
  }
  await until(() => ready.test(output) || hasEnded()).catch(() => {});
  if (!ready.test(output)) {
    await stop();
    throw new Error(`${file} did not start:\n${output}`);
  }
  return {
    get output() {
      return output;
    },
    stop,
    async [Symbol.asyncDispose]() {
      await stop();
    },
  };
}
