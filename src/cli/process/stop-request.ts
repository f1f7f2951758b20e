/** The listeners stay, so a repeat cuts no drain short: a signal to the group arrives twice when npm passes it on. */
export function stopRequest(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}
