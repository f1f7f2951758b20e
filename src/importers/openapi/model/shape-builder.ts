import type { ApiDocument } from '../document/api-document.ts';
import { isNode, type JsonNode } from '../document/json-node.ts';
import { fieldNames, type Names, pascalCase } from '../../source/names.ts';
import type { SchemaFacts, SchemaKind } from './schema-facts.ts';
import { SchemaReader } from './schema-reader.ts';
import type { ShapeField, NamedShape, ObjectShape, TypeShape } from './shape.ts';

/** Merging recursive alternatives can make exponentially many types. Real documents stay far below this. */
const MAX_TYPES = 20_000;
const MAX_LIST_DEPTH = 5;
const MAX_NAME_LENGTH = 100;

/** If a value may be of several kinds, it gets the first of these kinds that covers them all. */
const COVERING_KINDS: [SchemaKind, SchemaKind[]][] = [
  ['string', ['string', 'base64']],
  ['bigint', ['bigint', 'int']],
  ['float', ['float', 'bigint', 'int']],
];

/** Turns schemas into shapes, with one named shape for each distinct object or enum. */
export class ShapeBuilder {
  readonly reader: SchemaReader;
  readonly #componentNames = new Map<string, string>();
  readonly #shapes = new Map<string, NamedShape>();
  readonly #sourceIds = new Map<JsonNode, number>();
  readonly #unfilled: [ObjectShape, SchemaFacts][] = [];

  constructor(document: ApiDocument) {
    this.reader = new SchemaReader(document);
    for (const [name, schema] of Object.entries(document.components('schemas'))) {
      // An alias has the same key as the schema that it refers to, and must not replace that schema's name.
      const key = this.#keyOf(this.reader.read(schema));
      const isAlias = isNode(schema) && !this.reader.read(schema).sources.has(schema);
      if (!isAlias || !this.#componentNames.has(key)) this.#componentNames.set(key, pascalCase(name));
    }
    this.reader.warnings.clear();
  }

  /** Builds the shape of a schema. `name` is used if the document doesn't name the schema. */
  build(schema: unknown, name: string): TypeShape {
    const shape = this.#shapeOf(this.reader.read(schema), name);
    // Objects are filled from a queue, because references can chain through a whole document and would overflow the
    // stack.
    for (const [object, facts] of this.#unfilled) this.#fill(object, facts);
    this.#unfilled.length = 0;
    return shape;
  }

  /** Makes the names distinct, once all shapes are known. The document's own names choose first. */
  settleNames(names: Names): void {
    const shapes = [...this.#shapes];
    shapes.sort(([a], [b]) => Number(this.#componentNames.has(b)) - Number(this.#componentNames.has(a)));
    for (const [, shape] of shapes) shape.name = names.claim(shape.name);
  }

  #shapeOf(facts: SchemaFacts, name: string, listDepth = 0): TypeShape {
    const kind = facts.vague ? undefined : singleKind([...facts.kinds]);
    if (kind === 'array') {
      if (listDepth === MAX_LIST_DEPTH) return { kind: 'json' };
      const items = this.reader.read(facts.items);
      const item = this.#shapeOf(items, `${name}Item`, listDepth + 1);
      return { kind: 'list', item, nullableItems: items.nullable };
    }
    if (kind === 'object')
      return facts.properties.size > 0 ? this.#named(facts, name, 'object') : { kind: 'map' };
    if (kind === 'string' && facts.values) return this.#named(facts, name, 'enum');
    return { kind: kind ?? 'json' };
  }

  #named(facts: SchemaFacts, fallbackName: string, kind: NamedShape['kind']): TypeShape {
    const key = this.#keyOf(facts);
    const known = this.#shapes.get(key);
    if (known) return known;
    if (this.#shapes.size >= MAX_TYPES) {
      this.reader.warnings.add(`The document makes over ${MAX_TYPES} types; the rest pass as free-form JSON`);
      return { kind: 'json' };
    }
    const name = (this.#componentNames.get(key) || fallbackName).slice(0, MAX_NAME_LENGTH);
    const description = [...facts.sources]
      .slice(0, 1)
      .map((source) => this.reader.read(source).description)[0];
    const shape: NamedShape =
      kind === 'enum' ? { kind, name, values: facts.values! } : { kind, name, description, fields: [] };
    this.#shapes.set(key, shape);
    if (shape.kind === 'object') this.#unfilled.push([shape, facts]);
    return shape;
  }

  #fill(object: ObjectShape, { properties, required, open }: SchemaFacts): void {
    const names = fieldNames([...properties.keys(), 'additionalProperties']);
    if (open) object.others = names.at(-1);
    for (const [index, [wireName, schema]] of [...properties].entries()) {
      const facts = this.reader.read(schema);
      const { nullable, description, deprecated, readOnly, writeOnly } = facts;
      const name = names[index]!;
      const shape = this.#shapeOf(facts, object.name + pascalCase(name));
      const onlyIn: ShapeField['onlyIn'] = readOnly ? 'output' : writeOnly ? 'input' : undefined;
      const details = { required: required.has(wireName), nullable, onlyIn, description, deprecated };
      object.fields.push({ name, wireName, shape, ...details });
    }
  }

  #keyOf({ sources, required }: SchemaFacts): string {
    for (const source of sources)
      if (!this.#sourceIds.has(source)) this.#sourceIds.set(source, this.#sourceIds.size);
    const ids = [...sources].map((source) => this.#sourceIds.get(source)!).sort((a, b) => a - b);
    return `${ids.join()} ${required.size}`;
  }
}

function singleKind(kinds: SchemaKind[]): SchemaKind | undefined {
  if (kinds.length <= 1) return kinds[0];
  return COVERING_KINDS.find(([, covered]) => kinds.every((kind) => covered.includes(kind)))?.[0];
}
