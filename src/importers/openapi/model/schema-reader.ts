import type { ApiDocument } from '../document/api-document.ts';
import { asList, asNode, isNode, type JsonNode } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import { allOf, anyOf, type SchemaFacts, ownFacts } from './schema-facts.ts';

const NOTHING = ownFacts({});
const MAX_DEPTH = 100;

/** Folds a schema's references and compositions into one set of facts. */
export class SchemaReader {
  /** Each warning is about a schema that had to be treated as free-form JSON. */
  readonly warnings = new Set<string>();
  readonly #document: ApiDocument;
  readonly #subtypes = new Map<JsonNode, JsonNode[]>();
  readonly #known = new Map<JsonNode, SchemaFacts>();

  constructor(document: ApiDocument) {
    this.#document = document;
    for (const schema of Object.values(document.components('schemas')).filter(isNode)) {
      for (const base of asList(schema.allOf).map((part) => this.#dereference(part))) {
        if (!this.#subtypes.has(base)) this.#subtypes.set(base, []);
        this.#subtypes.get(base)!.push(schema);
      }
    }
    this.warnings.clear();
  }

  read(given: unknown): SchemaFacts {
    const schema = Object.keys(asNode(given)).length === 1 ? this.#dereference(given) : asNode(given);
    const facts = this.#known.get(schema) ?? this.#fold(schema, new Map());
    this.#known.set(schema, facts);
    return facts;
  }

  /** `visited` maps a schema to undefined while it is still being folded, which is how cycles are detected. */
  #fold(schema: JsonNode, visited: Map<JsonNode, SchemaFacts | undefined>, depth = 0): SchemaFacts {
    if (visited.has(schema)) return visited.get(schema) ?? NOTHING;
    if (depth > MAX_DEPTH) throw new ImportError(`A schema is composed more than ${MAX_DEPTH} levels deep.`);
    visited.set(schema, undefined);
    const fold = (part: unknown): SchemaFacts => this.#fold(asNode(part), visited, depth + 1);
    const isAncestor = (part: unknown): boolean => {
      const target = this.#dereference(part);
      return visited.has(target) && visited.get(target) === undefined;
    };

    const parts = [ownFacts(schema), ...asList(schema.allOf).map(fold)];
    if (typeof schema.$ref === 'string') parts.push(fold(this.#dereference(schema)));
    for (const alternatives of [asList(schema.oneOf), asList(schema.anyOf), this.#subtypesOf(schema)]) {
      // Alternatives that include an ancestor are skipped: a Dog that extends "a Dog or a Cat" is already known to be a
      // Dog.
      if (alternatives.length > 0 && !alternatives.some(isAncestor))
        parts.push(anyOf(alternatives.map(fold)));
    }
    const facts = allOf(parts);
    visited.set(schema, facts);
    return facts;
  }

  /** A discriminator with no list of alternatives means "this, or any schema that extends it". */
  #subtypesOf(schema: JsonNode): unknown[] {
    if (!schema.discriminator || schema.oneOf || schema.anyOf) return [];
    const family = new Set(this.#subtypes.get(schema));
    for (const member of family) for (const subtype of this.#subtypes.get(member) ?? []) family.add(subtype);
    return family.size > 0 ? [{ type: 'object' }, ...family] : [];
  }

  #dereference(schema: unknown): JsonNode {
    const { $ref } = asNode(schema);
    try {
      return typeof $ref === 'string' ? this.#document.target($ref) : asNode(schema);
    } catch (error) {
      this.warnings.add(`${(error as Error).message}; its values pass as free-form JSON`);
      return {};
    }
  }
}
