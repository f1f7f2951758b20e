import type { ApiDocument } from '../document/api-document.ts';
import { asList, asNode, asText, isNode, type JsonNode } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';

const METHODS = /^(get|put|post|delete|patch|head|options|trace|query)$/i;

/** One method of one path, as the document has it. */
export interface DocumentEndpoint {
  readonly method: string;
  readonly path: string;
  readonly id: string | undefined;
  readonly tags: readonly string[];
  readonly servers: readonly string[];
  readonly definition: JsonNode;
  /** The path's parameters, followed by the operation's own. */
  readonly parameters: readonly unknown[];
}

export interface Skipped {
  readonly operation: string;
  readonly reason: string;
}

export function labelOf({ method, path, id }: DocumentEndpoint): string {
  return id === undefined ? `${method} ${path}` : `${method} ${path} (${id})`;
}

export function listEndpoints(document: ApiDocument): {
  endpoints: DocumentEndpoint[];
  unreadable: Skipped[];
} {
  const endpoints: DocumentEndpoint[] = [];
  const unreadable: Skipped[] = [];
  for (const [path, item] of Object.entries(asNode(document.root.paths))) {
    try {
      if (!path.startsWith('x-')) endpoints.push(...endpointsOf(path, document.follow(item), document.root));
    } catch (error) {
      unreadable.push({ operation: path, reason: (error as Error).message });
    }
  }
  return { endpoints, unreadable };
}

function endpointsOf(path: string, item: JsonNode, root: JsonNode): DocumentEndpoint[] {
  return Object.entries(item).flatMap(([method, definition]) => {
    if (!METHODS.test(method) || !isNode(definition)) return [];
    const servers = [definition, item, root]
      .map((owner) => asList(owner.servers))
      .find(({ length }) => length > 0);
    return {
      method: method.toUpperCase(),
      path,
      id: asText(definition.operationId),
      tags: asList(definition.tags).flatMap((tag) => asText(tag) ?? []),
      servers: (servers ?? []).flatMap((server) => asText(asNode(server).url)?.replace(/\/$/, '') ?? []),
      definition,
      parameters: [...asList(item.parameters), ...asList(definition.parameters)],
    };
  });
}

/** Selects endpoints by tag or operation id, in any letter case. */
export function selectEndpoints(
  endpoints: readonly DocumentEndpoint[],
  only: readonly string[],
): DocumentEndpoint[] {
  const matches = ({ id, tags }: DocumentEndpoint, selector: string): boolean =>
    [id, ...tags].some((name) => name?.toLowerCase() === selector.toLowerCase());
  const unknown = only.filter((selector) => !endpoints.some((endpoint) => matches(endpoint, selector)));
  if (unknown.length > 0) {
    const tags = [...new Set(endpoints.flatMap((endpoint) => endpoint.tags))].join(', ') || 'none';
    throw new ImportError(
      `No operation has the tag or id ${unknown.join(' or ')}. The document's tags: ${tags}.`,
    );
  }
  return endpoints.filter(
    (endpoint) => only.length === 0 || only.some((selector) => matches(endpoint, selector)),
  );
}

/**
 * Returns the server that most endpoints use. A datasource has only one base URL, so that its credentials go nowhere
 * else.
 */
export function mainServer(endpoints: readonly DocumentEndpoint[]): string | undefined {
  const groups = Map.groupBy(
    endpoints.flatMap(({ servers }) => servers),
    (server) => server,
  );
  return [...groups.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}
