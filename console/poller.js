/** @import { Query, Readings } from '../src/admin/api.ts' */
import { read, Refusal } from './api.js';

const REFRESH_MS = 1000;
/** Data counts as stale after this long. It allows for a refresh whose answer takes over a second. */
export const STALE_MS = 2500;

/**
 * Polls one route of the admin port. The last answer is kept when a later request fails, and `ageMs` says how old it
 * is.
 * @template {keyof Readings} Name
 */
export class Poller {
  /** @type {Readings[Name] | undefined} */
  value;
  /** The last value that there was, even if its subject has gone since. @type {Readings[Name] | undefined} */
  lastValue;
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
    const round = this.#round;
    const askedAt = performance.now();
    const answer = await this.#fetch();
    if (round !== this.#round) return;
    this.refusal = answer instanceof Refusal ? answer : undefined;
    if (!(answer instanceof Refusal)) this.value = this.lastValue = answer;
    // A 4xx, such as "no such run", is a real answer, so the old value is dropped.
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
