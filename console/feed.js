/** @import { Query, Readings } from '../src/admin/api.ts' */
import { read, Refusal } from './api.js';

const REFRESH_MS = 1000;
/** An answer may take a second after it was due. */
export const STALE_MS = 2500;

/**
 * One reading of the admin port, kept fresh. The last answer stays when a later one fails, and `ageMs` says how old it is.
 * @template {keyof Readings} Name
 */
export class Feed {
  /** @type {Readings[Name] | undefined} */
  value;
  /** @type {Refusal | undefined} */
  refusal;
  #answeredAt = performance.now();
  #round = 0;
  #timer = 0;
  #fetch;
  #onChange;

  /** @param {Name} name @param {Query} query @param {() => void} onChange */
  constructor(name, query, onChange) {
    this.#fetch = () => read(name, query);
    this.#onChange = onChange;
    void this.refresh();
  }

  get ageMs() {
    return performance.now() - this.#answeredAt;
  }

  async refresh() {
    this.stop();
    const [round, askedAt] = [this.#round, performance.now()];
    const answer = await this.#fetch();
    if (round !== this.#round) return;
    this.refusal = answer instanceof Refusal ? answer : undefined;
    if (!(answer instanceof Refusal)) this.value = answer;
    // That there is no such run is an answer too.
    else if (answer.status >= 400 && answer.status < 500) this.value = undefined;
    if (!this.refusal || !this.value) this.#answeredAt = performance.now();
    const tookMs = performance.now() - askedAt;
    this.#timer = window.setTimeout(() => void this.refresh(), Math.max(REFRESH_MS - tookMs, REFRESH_MS / 4));
    this.#onChange();
  }

  stop() {
    this.#round += 1;
    clearTimeout(this.#timer);
  }
}
