import type { IncomingMessage } from 'node:http';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { type Limits, pastLimit } from '../limits/limits.ts';
import { badRequest, overloaded, type Refusal } from '../refusal.ts';

const LIMITS = LIMIT_DEFAULTS.bodies;

interface Arriving {
  size: number;
  readonly end: (refusal?: Refusal) => void;
}

const peeked = new WeakMap<IncomingMessage, Promise<Buffer>>();
const beingRead = new WeakMap<IncomingMessage, Arriving>();

/** Makes the read of a body that is still arriving fail. It gives false if there is no such read. */
export function refuseBody(request: IncomingMessage, refusal: Refusal): boolean {
  const body = beingRead.get(request);
  body?.end(refusal);
  return body !== undefined;
}

/** Reads request bodies, within a limit for each and one for all together. The rest of a refused body is discarded. */
export class BodyReader {
  readonly #limit: number;
  readonly #limitName: keyof Limits;
  readonly #mostHeld: number;
  /** The bodies that are still arriving, oldest first. */
  readonly #arriving = new Set<Arriving>();
  #held = 0;

  constructor(limit: number, limitName: keyof Limits = 'bodyBytes') {
    this.#limitName = limitName;
    this.#limit = limit;
    // However high the limit is set, one body must fit together with its inflated copy.
    this.#mostHeld = Math.max(Math.min(limit * LIMITS.largestHeld, LIMITS.maxBytes), 2 * limit);
  }

  /** Reads a body so that any reader can read it again, under that reader's own limit. */
  peek(request: IncomingMessage): Promise<Buffer> {
    const body = Promise.resolve(this.read(request));
    peeked.set(request, body);
    return body;
  }

  read(request: IncomingMessage): Buffer | Promise<Buffer> {
    const earlier = peeked.get(request);
    if (earlier)
      return earlier.then((body) => (body.length > this.#limit ? Promise.reject(this.#tooLarge()) : body));
    // A small body has usually arrived with its headers, and listening to a stream costs more than parsing it.
    const arrived = request.complete && request.readableLength <= this.#limit;
    return arrived ? ((request.read() as Buffer | null) ?? Buffer.alloc(0)) : this.#receive(request);
  }

  /** Counts a body that stays in memory after it was read, until `release`. False if there is no room for it. */
  reserve(bytes: number): boolean {
    if (!this.#makeRoom(bytes, bytes)) return false;
    this.#held += bytes;
    return true;
  }

  release(bytes: number): void {
    this.#held -= bytes;
  }

  #receive(request: IncomingMessage): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (Number(request.headers['content-length']) > this.#limit) throw this.#tooLarge();
      let chunks: Buffer[] | undefined = [];
      const end = (refusal?: Refusal): void => {
        if (!chunks) return;
        if (refusal) reject(refusal);
        else resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks));
        this.release(body.size);
        this.#arriving.delete(body);
        beingRead.delete(request);
        chunks = undefined;
      };
      const body: Arriving = { size: 0, end };
      if (this.#arriving.size >= LIMITS.maxArriving) this.#arriving.values().next().value!.end(overloaded());
      this.#arriving.add(body);
      beingRead.set(request, body);
      request.on('data', (chunk: Buffer) => {
        if (!chunks) return;
        const size = body.size + chunk.length;
        if (size > this.#limit) return end(this.#tooLarge());
        if (!this.#makeRoom(chunk.length, size)) return end(overloaded());
        chunks.push(chunk);
        body.size = size;
        this.#held += chunk.length;
      });
      request.on('end', end);
      request.on('close', () => chunks && end(badRequest('The body ended early.')));
      // The host's middleware may have paused the request.
      request.resume();
    });
  }

  /**
   * Finds room for `more` bytes of a body that then has `size`. Larger bodies that are still arriving are refused to
   * make room, so that a few which never end can't keep the ordinary ones out.
   */
  #makeRoom(more: number, size: number): boolean {
    while (size > LIMITS.smallBytes && this.#held + more > this.#mostHeld) {
      let largest: Arriving | undefined;
      for (const body of this.#arriving) if (body.size > (largest?.size ?? size)) largest = body;
      if (!largest) return false;
      largest.end(overloaded());
    }
    return true;
  }

  #tooLarge(): Refusal {
    return pastLimit(this.#limitName, `The body has more than ${this.#limit} bytes`);
  }
}
