import { readFileSync } from 'node:fs';

const LOOK_EVERY_MS = 100;
/** A script that puts a command in the background means it to outlive the shell. */
const BACKGROUND = /(?<![&>])&(?!&)/;

/**
 * npm hands a signal to the shell that runs the script. Debian's and Ubuntu's `sh` dies of it and passes nothing on,
 * which would leave this process running. So the end of that shell counts as SIGTERM.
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

/** npm ends with its shell, and a container with its first process, however much is left to drain. */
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

/** Empty but on Linux. Elsewhere, `sh` hands its process to the command. */
function readProcess(id: number, file: 'cmdline' | 'status'): string {
  try {
    return readFileSync(`/proc/${id}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
