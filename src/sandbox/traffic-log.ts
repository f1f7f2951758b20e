import type { Fault } from './fault.ts';
import type { RequestHeaders } from './stand-in.ts';

const KEPT_REQUESTS = 1_000;

export interface SeenRequest {
  readonly provider: number;
  /** Undefined when no route matched. */
  readonly route: string | undefined;
  readonly method: string;
  /** The path and query, as sent. */
  readonly url: string;
  readonly headers: RequestHeaders;
  readonly body: unknown;
  /** Milliseconds since the epoch. */
  readonly arrivedAt: number;
  readonly fault: Fault['kind'] | undefined;
  /** Undefined until it is answered. */
  status: number | undefined;
}

export interface Traffic {
  readonly total: number;
  /** Calls whose caller is still waiting. */
  readonly inFlight: number;
  readonly peak: number;
}

export class TrafficLog {
  #ring: SeenRequest[] = [];
  #total = 0;
  #peak = 0;
  readonly #inFlight = new Set<SeenRequest>();

  get traffic(): Traffic {
    return { total: this.#total, inFlight: this.#inFlight.size, peak: this.#peak };
  }

  /** Oldest first. */
  get requests(): SeenRequest[] {
    const oldest = this.#total % KEPT_REQUESTS;
    return [...this.#ring.slice(oldest), ...this.#ring.slice(0, oldest)];
  }

  arrived(request: SeenRequest): void {
    this.#ring[this.#total++ % KEPT_REQUESTS] = request;
    this.#peak = Math.max(this.#peak, this.#inFlight.add(request).size);
  }

  ended(request: SeenRequest): void {
    this.#inFlight.delete(request);
  }

  reset(): void {
    this.#ring = [];
    this.#total = 0;
    this.#peak = this.#inFlight.size;
  }
}
