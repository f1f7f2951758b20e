/**
 * With a smaller young generation, requests in flight survive two collections and are promoted. With V8's default on a
 * large machine, the process takes about 45 MB more.
 */
const SEMI_SPACE_FLAG = '--max-semi-space-size=32';
/** There is no relaunch if the user has set a semi-space size, or under a debugger, which would lose its session. */
const KEEPS_LAUNCH = /semi[-_]space[-_]size|--inspect/;

/**
 * Replaces this process with one that has the semi-space flag, which V8 reads only at launch. The process keeps its id,
 * signals and standard streams. It would lose the channel to a parent such as `cluster` or PM2, so it is not replaced
 * there. Call this before anything else is loaded.
 */
export function relaunchWithHeapLimit(): void {
  const { execPath, execArgv, argv, env } = process;
  if (process.send || KEEPS_LAUNCH.test([...execArgv, env.NODE_OPTIONS].join(' '))) return;
  try {
    process.execve?.(execPath, [execPath, SEMI_SPACE_FLAG, ...execArgv, ...argv.slice(1)], env);
  } catch {
    // Windows has no such call, and Node's permission model may forbid it.
  }
}
