import type { DocumentNode, Token } from 'graphql';
import { LRUCache } from 'lru-cache';

const DOCUMENT_BYTES = 32 * 2 ** 20;
const PERSISTED_QUERY_BYTES = 8 * 2 ** 20;
/** A token, its node, their location, and its share of the operation's plan. */
const BYTES_PER_TOKEN = 500;

/** The shape of Apollo Server's caches. */
interface Store<Value> {
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value): Promise<void>;
  delete(key: string): Promise<boolean>;
}

/** About the memory that a parsed document holds. Apollo Server's own store overlooks the tokens and the text. */
export function weightOf({ loc }: DocumentNode): number {
  let bytes = loc!.source.body.length * 2;
  for (let token: Token | null = loc!.startToken; token; token = token.next) bytes += BYTES_PER_TOKEN;
  return bytes;
}

export function documentStore(): Store<DocumentNode> {
  return boundedStore(DOCUMENT_BYTES, weightOf);
}

export function persistedQueryStore(): Store<string> {
  return boundedStore(PERSISTED_QUERY_BYTES, (query: string) => query.length * 2 + 300);
}

function boundedStore<Value extends {}>(
  maxSize: number,
  sizeCalculation: (value: Value) => number,
): Store<Value> {
  const cache = new LRUCache<string, Value>({ maxSize, sizeCalculation });
  return {
    get: async (key) => cache.get(key),
    set: async (key, value) => void cache.set(key, value),
    delete: async (key) => cache.delete(key),
  };
}
