import type { Layout } from '../result.ts';

export interface Prepared {
  readonly name: string;
  /**
   * The pipeline that last sent its text, or null if it must be sent. It is undefined once the server is known to have
   * it.
   */
  sentIn: object | null | undefined;
  layout?: Layout;
}

// The server keeps each plan for as long as the connection lives.
const MAX_STATEMENTS = 200;

/** The statements that one connection has prepared. The least recently used gives up its name to a new one. */
export class PreparedStatements {
  // The prefix is random, because other drivers may share a borrowed pool's connections.
  readonly #prefix = `breakwater_${crypto.randomUUID().slice(0, 8)}_`;
  readonly #bySql = new Map<string, Prepared & { usedAt: number }>();
  #uses = 0;

  get(sql: string): Prepared {
    let prepared = this.#bySql.get(sql);
    if (!prepared) this.#bySql.set(sql, (prepared = { name: this.#freeName(), sentIn: null, usedAt: 0 }));
    prepared.usedAt = this.#uses += 1;
    return prepared;
  }

  forgetAll(): void {
    this.#bySql.clear();
  }

  #freeName(): string {
    if (this.#bySql.size < MAX_STATEMENTS) return this.#prefix + this.#bySql.size;
    const [sql, { name }] = [...this.#bySql].reduce((a, b) => (a[1].usedAt < b[1].usedAt ? a : b));
    this.#bySql.delete(sql);
    return name;
  }
}
