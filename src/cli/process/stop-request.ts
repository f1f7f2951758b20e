/**
 * Resolves at the first stop signal. The listeners stay, so that a second signal doesn't cut the drain short: a signal
 * to the process group arrives twice when npm passes it on.
 */
export function stopRequest(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}
