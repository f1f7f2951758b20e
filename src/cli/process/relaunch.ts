const HEAP_FLAGS = [
  // With less, the requests in flight outlive two collections. On a large machine, V8 would take 60 MB more for nothing.
  '--max-semi-space-size=32',
  // Loading fills it anyway. The collections that this spares win back the time of a second launch.
  '--min-semi-space-size=16',
  // Or the first full collection comes so late that the memory taken by then is never given back.
  '--initial-old-space-size=48',
];
/** There is no relaunch if the user has set a semi-space size, or under a debugger, which would lose its session. */
const KEEPS_LAUNCH = /semi[-_]space[-_]size|--inspect/;

/**
 * Replaces this process with one that has the heap flags, which V8 reads only at launch. The process keeps its id,
 * signals and standard streams. It would lose the channel to a parent such as `cluster` or PM2, so it is not replaced
 * there. Call this before anything else is loaded.
 */
export function relaunchWithHeapLimit(): void {
  const { execPath, execArgv, argv, env } = process;
  if (process.send || KEEPS_LAUNCH.test([...execArgv, env.NODE_OPTIONS].join(' '))) return;
  try {
    process.execve?.(execPath, [execPath, ...HEAP_FLAGS, ...execArgv, ...argv.slice(1)], env);
  } catch {
    // Windows has no such call, and Node's permission model may forbid it.
  }
}
