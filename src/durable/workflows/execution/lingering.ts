import type { Journal } from '../../runs/journal/journal.ts';

/** A shorter journal is replayed about as quickly as its run is taken. */
const FEWEST_ENTRIES = 50;
/** This is about ten times what replaying an entry costs. */
const MS_PER_ENTRY = 0.5;
/** An execution that lingers keeps its worker's slot and its memory. */
const MAX_AT_ONCE = 16;

/**
 * A run that is released at each child, sleep or signal replays its whole journal each time, so its cost grows with the
 * square of its length. An execution with a long journal therefore lingers: it keeps its lease for a while, in case the wait
 * is short. The time grows with the journal, so replays take only a small share of the time that a run waits.
 */
export class Lingering {
  #count = 0;

  /** How long this journal's execution may linger. */
  msFor({ entries }: Journal): number {
    return entries.size < FEWEST_ENTRIES || this.#count >= MAX_AT_ONCE ? 0 : entries.size * MS_PER_ENTRY;
  }

  async during(wait: () => Promise<void>): Promise<void> {
    this.#count += 1;
    await wait().finally(() => (this.#count -= 1));
  }
}
