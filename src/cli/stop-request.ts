/** The listeners stay, as a signal to the process group arrives twice when npm also passes it on. */
export function stopRequest(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}
