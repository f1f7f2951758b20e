/** Present in a keyed request: remembers each upstream write, so that a repeat never sends it again. */
export interface WriteJournal {
  /**
   * Stores the intent, runs `send` and stores its result. In a repeat it returns the stored result instead, or
   * `unknown()` where only the intent was stored. When `send` throws, nothing was done and the intent is dropped.
   */
  write<Outcome>(operation: string, send: () => Promise<Outcome>, unknown: () => Outcome): Promise<Outcome>;
}
