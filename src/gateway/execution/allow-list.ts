import { z } from 'zod';
import { StartupError } from '../../core/startup-error.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import type { GraphQLParameters } from '../http/read-parameters.ts';
import { Refusal } from '../refusal.ts';

const apolloManifest = z
  .object({ operations: z.array(z.object({ id: z.string(), body: z.string() })) })
  .transform(({ operations }) => operations.map(({ id, body }) => [id, body] as const));
const relayManifest = z.record(z.string(), z.string()).transform((bodies) => Object.entries(bodies));
const manifest = z.union([apolloManifest, relayManifest], {
  error: "it is neither Apollo's persisted query manifest nor Relay's map of ids to operations",
});

/** The only operations that may run, named by id or sent in full. */
export class AllowList {
  readonly #byId: ReadonlyMap<string, string>;
  readonly #bodies: ReadonlySet<string>;

  static async read(path: string): Promise<AllowList> {
    try {
      return new AllowList(manifest.parse(JSON.parse(await readTextFile(path, 'it'))));
    } catch (cause) {
      const reason = cause instanceof z.ZodError ? cause.issues[0]?.message : (cause as Error).message;
      throw new StartupError(`The allow-list ${path} can't be used: ${reason}`, [], { cause });
    }
  }

  constructor(operations: readonly (readonly [id: string, body: string])[]) {
    this.#byId = new Map(operations);
    this.#bodies = new Set(operations.map(([, body]) => body.trim()));
  }

  /** Gives the request with its document in full, and leaves nothing that would register a new one. */
  admit(request: GraphQLParameters): GraphQLParameters {
    const { persistedQuery: _, ...extensions } = request.extensions ?? {};
    const query = request.query ?? this.#byId.get(request.documentId ?? '');
    if (query !== undefined && this.#bodies.has(query.trim())) return { ...request, query, extensions };
    throw new Refusal(400, 'PERSISTED_QUERY_NOT_IN_LIST', 'This operation is not on the allow-list.');
  }
}
