import { asList, asNode, asText, isNode, isTrue, type JsonNode } from '../document/json-node.ts';

export type SchemaKind = 'string' | 'base64' | 'int' | 'bigint' | 'float' | 'boolean' | 'array' | 'object';

/** What a schema says once its allOf, oneOf and anyOf are folded into it. */
export interface SchemaFacts {
  readonly kinds: ReadonlySet<SchemaKind>;
  /** True if one of the schema's alternatives allows any value. */
  readonly vague: boolean;
  readonly values: readonly string[] | undefined;
  /** The properties' schemas. They are read later, as they may refer back to this schema. */
  readonly properties: ReadonlyMap<string, unknown>;
  readonly items: unknown;
  readonly required: ReadonlySet<string>;
  /** True if the schema allows additional properties. */
  readonly open: boolean;
  readonly nullable: boolean;
  readonly readOnly: boolean;
  readonly writeOnly: boolean;
  readonly deprecated: boolean;
  readonly description: string | undefined;
  /** The schemas that contributed properties or enum values. Facts with the same sources become the same type. */
  readonly sources: ReadonlySet<JsonNode>;
}

/** Reads a schema's own keywords, without following its references and compositions. */
export function ownFacts(schema: JsonNode): SchemaFacts {
  const allowed = [...new Set(asList(schema.enum ?? schema.const))].filter((value) => value !== null);
  const values =
    allowed.length > 0 && allowed.every((value) => typeof value === 'string') ? allowed : undefined;
  const properties = new Map(Object.entries(asNode(schema.properties)));
  const required = new Set(asList(schema.required).filter((name) => typeof name === 'string'));
  const others = schema.additionalProperties ?? schema.patternProperties;
  const open = others === true || isNode(others);

  const types = asList(schema.type).map((type) => String(type).toLowerCase());
  if (types.length === 0 && (properties.size > 0 || open)) types.push('object');
  if (types.length === 0 && values) types.push('string');
  return {
    kinds: new Set(types.flatMap((type) => kindOf(type, schema) ?? [])),
    vague: false,
    values,
    properties,
    // A tuple's items may be of any kind.
    items: schema.prefixItems ? {} : Array.isArray(schema.items) ? { anyOf: schema.items } : schema.items,
    required,
    open,
    nullable: types.includes('null') || schema.type === null || isTrue(schema.nullable),
    readOnly: isTrue(schema.readOnly),
    writeOnly: isTrue(schema.writeOnly),
    deprecated: isTrue(schema.deprecated),
    description: asText(schema.description),
    sources: new Set(values || open || properties.size + required.size > 0 ? [schema] : []),
  };
}

function kindOf(
  type: string,
  { format, minimum, maximum, contentMediaType }: JsonNode,
): SchemaKind | undefined {
  if (type === 'boolean' || type === 'array' || type === 'object') return type;
  if (type === 'number') return format === 'int64' ? 'bigint' : 'float';
  if (type === 'string') return format === 'binary' || contentMediaType ? 'base64' : 'string';
  if (type !== 'integer') return undefined;
  // GraphQL's Int has 32 bits, and many an id or timestamp that states no format has more.
  const small = format !== 'int64' && Number(maximum) < 2 ** 31 && Number(minimum ?? 0) >= -(2 ** 31);
  return small || /^(int32|u?int(8|16))$/.test(String(format)) ? 'int' : 'bigint';
}

export function allOf(parts: readonly SchemaFacts[]): SchemaFacts {
  if (parts.length === 1) return parts[0]!;
  return {
    ...merge(parts, 'allOf'),
    vague: parts.some(({ vague }) => vague) && !parts.some(isDescribed),
    required: new Set(parts.flatMap(({ required }) => [...required])),
    readOnly: parts.some(({ readOnly }) => readOnly),
    writeOnly: parts.some(({ writeOnly }) => writeOnly),
    deprecated: parts.some(({ deprecated }) => deprecated),
    description: parts.find(({ description }) => description)?.description,
  };
}

/** Alternatives become one type with the fields of them all, so that no answer can fail to match it. */
export function anyOf(alternatives: readonly SchemaFacts[]): SchemaFacts {
  const nonNull = alternatives.filter(({ kinds, nullable }) => kinds.size > 0 || !nullable);
  const merged = merge(alternatives, 'anyOf');
  const [first] = nonNull;
  if (!first) return { ...ownFacts({}), ...merged };
  return {
    ...merged,
    vague: !nonNull.every(isDescribed),
    values: nonNull.every(({ values }) => values) ? merged.values : undefined,
    required: new Set(
      [...first.required].filter((name) => nonNull.every(({ required }) => required.has(name))),
    ),
    readOnly: nonNull.every(({ readOnly }) => readOnly),
    writeOnly: nonNull.every(({ writeOnly }) => writeOnly),
    deprecated: nonNull.every(({ deprecated }) => deprecated),
    description: nonNull.every(({ description }) => description === first.description)
      ? first.description
      : undefined,
  };
}

function isDescribed({ kinds, properties, vague }: SchemaFacts): boolean {
  return !vague && (properties.size > 0 || (kinds.size > 0 && !kinds.has('object')));
}

type Merged = Pick<
  SchemaFacts,
  'kinds' | 'values' | 'properties' | 'items' | 'open' | 'nullable' | 'sources'
>;

function merge(parts: readonly SchemaFacts[], keyword: 'allOf' | 'anyOf'): Merged {
  const compose = (schemas: unknown[]): unknown => {
    const distinct = [...new Set(schemas)].filter((schema) => schema !== undefined);
    return distinct.length > 1 ? { [keyword]: distinct } : distinct[0];
  };
  const values = [...new Set(parts.flatMap((part) => part.values ?? []))];
  const byName = Map.groupBy(
    parts.flatMap(({ properties }) => [...properties]),
    ([name]) => name,
  );
  return {
    kinds: new Set(parts.flatMap(({ kinds }) => [...kinds])),
    values: values.length > 0 ? values : undefined,
    properties: new Map(
      [...byName].map(([name, found]) => [name, compose(found.map(([, schema]) => schema))]),
    ),
    items: compose(parts.map(({ items }) => items)),
    open: parts.some(({ open }) => open),
    nullable: parts.some(({ nullable }) => nullable),
    sources: new Set(parts.flatMap(({ sources }) => [...sources])),
  };
}
