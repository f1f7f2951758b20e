/** The program used the engine wrongly. Never retried, and never shown to a client outside development. */
export class UsageError extends Error {
  override name = 'UsageError';
}
