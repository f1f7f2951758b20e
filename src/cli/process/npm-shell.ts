import { readFileSync } from 'node:fs';

const LOOK_EVERY_MS = 100;
/** Matches a script that puts a command in the background. Such a command is meant to outlive the shell. */
const BACKGROUND = /(?<![&>])&(?!&)/;

/**
 * Treats the exit of npm's shell as SIGTERM. npm passes a signal only to the shell that runs the script. Debian's and
 * Ubuntu's `sh` then exits without passing it on, which would leave this process running.
 */
export function followNpmShell(): void {
  const shell = findNpmShell();
  if (shell === undefined) return;
  const timer = setInterval(() => {
    if (process.ppid === shell) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
  }, LOOK_EVERY_MS).unref();
}

/**
 * Whether npm is a container's first process. npm exits with its shell, and the container then stops without waiting
 * for the drain.
 */
export function containerEndsWithNpmShell(): boolean {
  const shell = findNpmShell();
  return shell !== undefined && /^PPid:\s+1$/m.test(readProcess(shell, 'status'));
}

function findNpmShell(): number | undefined {
  const { ppid, env } = process;
  const script = env.npm_lifecycle_script;
  if (!script || BACKGROUND.test(script)) return undefined;
  const [, flag, command] = readProcess(ppid, 'cmdline').split('\0');
  return flag === '-c' && command?.includes(script) ? ppid : undefined;
}

/**
 * Returns an empty string except on Linux. That is enough, because on other systems `sh` replaces itself with the
 * command.
 */
function readProcess(id: number, file: 'cmdline' | 'status'): string {
  try {
    return readFileSync(`/proc/${id}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
