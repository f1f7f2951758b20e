import { ImportError } from '../import-error.ts';
import { asNode, isNode, type JsonNode } from './json-node.ts';

/** An OpenAPI 3 document. References are followed one at a time, so a broken one spoils only what uses it. */
export class ApiDocument {
  readonly root: JsonNode;
  readonly #lookUp: (reference: string) => unknown;
  readonly #targets = new Map<string, JsonNode>();

  constructor(root: JsonNode, lookUp: (reference: string) => unknown) {
    this.root = root;
    this.#lookUp = lookUp;
  }

  components(kind: 'schemas' | 'securitySchemes'): JsonNode {
    return asNode(asNode(this.root.components)[kind]);
  }

  /** Resolves a parameter, response or path that is given either inline or by reference. */
  follow(value: unknown): JsonNode {
    const { $ref, ...rest } = asNode(value);
    return typeof $ref === 'string' ? { ...this.target($ref), ...rest } : rest;
  }

  /** Resolves a reference. It returns the same object each time, so results can be compared by identity. */
  target(reference: string): JsonNode {
    const target = this.#targets.get(reference) ?? this.#find(reference);
    this.#targets.set(reference, target);
    return target;
  }

  #find(reference: string): JsonNode {
    if (!reference.startsWith('#')) {
      throw new ImportError(`${reference} is outside the document; bundle it into one file first`);
    }
    let target: unknown;
    try {
      target = this.#lookUp(reference);
    } catch {
      // The error below covers this case too.
    }
    if (isNode(target) && typeof target.$ref !== 'string') return target;
    throw new ImportError(`${reference} leads to nothing in the document`);
  }
}
