/**
 * With a smaller young generation, requests in flight survive two collections and are promoted. With V8's default on a
 * large machine, the process takes about 45 MB more.
 */
const SEMI_SPACE_FLAG = '--max-semi-space-size=32';
/**
 * glibc's `malloc` otherwise keeps what V8's compiler threads have freed: it has an arena for each thread, and it stops
 * returning large blocks once it has seen one. These settings save about 30 MB. The user's own values win.
 */
const MALLOC_SETTINGS = { MALLOC_ARENA_MAX: '1', MALLOC_MMAP_THRESHOLD_: String(128 * 1024) };
/** There is no relaunch if the user has set a semi-space size, or under a debugger, which would lose its session. */
const KEEPS_LAUNCH = /semi[-_]space[-_]size|--inspect/;

/**
 * Replaces this process with one that has these settings, which are read only at launch. The process keeps its id,
 * signals and standard streams. It would lose the channel to a parent such as `cluster` or PM2, so it is not replaced
 * there. Call this before anything else is loaded.
 */
export function relaunchWithHeapLimit(): void {
  const { execPath, execArgv, argv, env } = process;
  if (process.send || KEEPS_LAUNCH.test([...execArgv, env.NODE_OPTIONS].join(' '))) return;
  try {
    process.execve?.(execPath, [execPath, SEMI_SPACE_FLAG, ...execArgv, ...argv.slice(1)], {
      ...MALLOC_SETTINGS,
      ...env,
    });
  } catch {
    // Windows has no such call, and Node's permission model may forbid it.
  }
}
