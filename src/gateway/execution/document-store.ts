import { type DocumentNode, parse, type Token } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { GraphQLParameters } from '../http/read-parameters.ts';

const DOCUMENT_BYTES = 32 * 2 ** 20;
const PERSISTED_QUERY_BYTES = 8 * 2 ** 20;
/** Covers a token, its node, their location, and its share of the operation's plan. */
const BYTES_PER_TOKEN = 500;
/** Apollo Server puts this before a persisted query's hash. */
const PERSISTED_PREFIX = 'apq:';

/** The shape of Apollo Server's caches. */
interface Store<Value> {
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value): Promise<void>;
  delete(key: string): Promise<boolean>;
}

/**
 * Estimates the memory that a parsed document holds. Apollo Server's own estimate leaves out the tokens and the text.
 */
export function weightOf({ loc }: DocumentNode): number {
  let bytes = loc!.source.body.length * 2;
  for (let token: Token | null = loc!.startToken; token; token = token.next) bytes += BYTES_PER_TOKEN;
  return bytes;
}

/** The documents that Apollo Server has found valid, and the persisted queries that name them. */
export class DocumentStore {
  readonly #keysByText = new Map<string, string>();
  readonly #documents = new LRUCache<string, DocumentNode>({
    maxSize: DOCUMENT_BYTES,
    sizeCalculation: weightOf,
    onInsert: ({ loc }, key) => this.#keysByText.set(loc!.source.body, key),
    dispose: ({ loc }) => this.#keysByText.delete(loc!.source.body),
  });
  readonly #queries = new LRUCache<string, string>({
    maxSize: PERSISTED_QUERY_BYTES,
    sizeCalculation: (query) => query.length * 2 + 300,
  });
  readonly documents = asStore(this.#documents);
  readonly persistedQueries = asStore(this.#queries);

  /**
   * Finds a validated document without hashing its text. It gives undefined for a request that registers a persisted
   * query, or that Apollo Server may refuse.
   */
  find({ query, extensions }: GraphQLParameters): DocumentNode | undefined {
    const persisted = extensions?.persistedQuery as { version?: unknown; sha256Hash?: string } | undefined;
    if (persisted && (query !== undefined || persisted.version !== 1)) return undefined;
    return this.#withText(persisted ? this.#queries.get(PERSISTED_PREFIX + persisted.sha256Hash) : query);
  }

  /** A document that is parsed here is not kept, as it has not been validated. */
  findOrParse({ query, documentId }: GraphQLParameters): DocumentNode | undefined {
    const text = query ?? this.#queries.get(PERSISTED_PREFIX + documentId);
    return text === undefined ? undefined : (this.#withText(text) ?? parse(text));
  }

  #withText(text: string | undefined): DocumentNode | undefined {
    const key = text && this.#keysByText.get(text);
    return key ? this.#documents.get(key) : undefined;
  }
}

function asStore<Value extends {}>(cache: LRUCache<string, Value>): Store<Value> {
  return {
    get: async (key) => cache.get(key),
    set: async (key, value) => void cache.set(key, value),
    delete: async (key) => cache.delete(key),
  };
}
