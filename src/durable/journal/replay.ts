/** A journal as it is stored: what happened, by position. */
export type Entries<Entry> = Readonly<Record<string, Entry>>;

/** Numbers the steps of one run of some work, and finds what an earlier run stored for each. */
export class Replay<Entry extends { readonly input?: string }> {
  readonly #prefix: string;
  readonly #stored: Entries<Entry>;
  readonly #unreplayed: Map<string, Entry>;
  readonly #counts = new Map<string, number>();

  constructor(stored: Entries<Entry>, prefix = '') {
    this.#prefix = prefix;
    this.#stored = stored;
    this.#unreplayed = new Map(Object.entries(stored).filter(([position]) => position.startsWith(prefix)));
  }

  /** Whether the earlier run did something that this one has not come to. */
  get isBehind(): boolean {
    return this.#unreplayed.size > 0;
  }

  /** `earlier` is the step with the same input wherever it stood, or else whatever stood in this place. */
  next(label: string, input?: string): { position: string; earlier: Entry | undefined } {
    const count = this.#counts.get(label) ?? 0;
    this.#counts.set(label, count + 1);
    const position = this.#positionOf(input) ?? `${this.#prefix}${label}#${count}`;
    this.#unreplayed.delete(position);
    return { position, earlier: this.#stored[position] };
  }

  #positionOf(input: string | undefined): string | undefined {
    if (input === undefined) return undefined;
    for (const [position, entry] of this.#unreplayed) if (entry.input === input) return position;
    return undefined;
  }
}
