import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { until } from '../support/until.ts';

/** Runs a server in the foreground until `answers` stops throwing, and gives the function that ends it. */
export async function startDaemon(
  program: string,
  args: string[],
  options: SpawnOptions,
  answers: () => Promise<unknown>,
) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  let output = '';
  child.stderr.on('data', (text) => (output += text));
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  try {
    await until(() => {
      if (child.exitCode !== null) throw new Error(`${program} exited:\n${output}`);
      return answers().catch(() => undefined);
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
