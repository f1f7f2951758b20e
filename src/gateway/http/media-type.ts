import { LRUCache } from 'lru-cache';
import Negotiator from 'negotiator';

export const PLAIN_JSON = 'application/json; charset=utf-8';
const GRAPHQL_JSON = 'application/graphql-response+json; charset=utf-8';
const EVENT_STREAM = 'text/event-stream';
const EVENT_STREAM_TYPE = `${EVENT_STREAM}; charset=utf-8`;

/** Parsing `Accept` costs as much as running a small operation, and clients send few different ones. */
export class MediaTypes {
  readonly #chosen = new LRUCache<string, string>({ max: 100 });

  /** The type to answer in, or '' where the client accepts none of ours. */
  choose(accept: string | undefined): string {
    if (!accept) return PLAIN_JSON;
    let chosen = this.#chosen.get(accept);
    if (chosen === undefined)
      this.#chosen.set(accept, (chosen = preferred(accept, [PLAIN_JSON, GRAPHQL_JSON])));
    return chosen;
  }
}

export function prefersHtml(accept: string | undefined): boolean {
  return (
    Boolean(accept?.includes('text/html')) && preferred(accept!, [PLAIN_JSON, 'text/html']) === 'text/html'
  );
}

/**
 * Whether a client accepts JSON, an event stream or both, in its order of preference. A wildcard doesn't ask for a
 * stream.
 */
export type Acceptance = 'json' | 'stream' | 'json or stream' | 'stream or json';

export function acceptanceOf(accept: string | undefined): Acceptance {
  if (!accept?.toLowerCase().includes(EVENT_STREAM)) return 'json';
  const types = new Negotiator({ headers: { accept } }).mediaTypes([
    PLAIN_JSON,
    GRAPHQL_JSON,
    EVENT_STREAM_TYPE,
  ]);
  if (!types.includes(EVENT_STREAM_TYPE)) return 'json';
  if (types.length === 1) return 'stream';
  return types[0] === EVENT_STREAM_TYPE ? 'stream or json' : 'json or stream';
}

function preferred(accept: string, offered: string[]): string {
  return new Negotiator({ headers: { accept } }).mediaType(offered) ?? '';
}
