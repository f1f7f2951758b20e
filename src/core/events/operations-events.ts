export interface OperationsEvents {
  /** A failure that no caller is waiting to hear of. */
  'background.failed': { source: string; error: unknown };
}
