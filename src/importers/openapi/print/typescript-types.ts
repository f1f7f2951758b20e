import type { ImportedOperation } from '../model/operation.ts';
import type { Service } from '../model/service.ts';
import type { NamedShape, ObjectShape, TypeShape } from '../model/shape.ts';
import { pascalCase } from '../../source/names.ts';
import { block, indent, key, LINE_WIDTH, quote } from '../../source/source-text.ts';

const BUILT_IN = {
  string: 'string',
  base64: 'string',
  int: 'number',
  float: 'number',
  bigint: 'number | bigint',
  boolean: 'boolean',
  map: 'Record<string, unknown>',
  json: 'unknown',
};

/** `namespace` goes before the names of the datasource's own types. */
export function typeOf(shape: TypeShape, namespace = ''): string {
  if (shape.kind === 'object' || shape.kind === 'enum') return namespace + shape.name;
  if (shape.kind !== 'list') return BUILT_IN[shape.kind];
  const item = orNull(typeOf(shape.item, namespace), shape.nullableItems);
  return item.includes('|') ? `(${item})[]` : `${item}[]`;
}

export function member(name: string, type: string, required: boolean): string {
  return `${key(name)}${required ? '' : '?'}: ${type}`;
}

export function declaration(shape: NamedShape): string {
  if (shape.kind === 'enum') {
    const line = `export type ${shape.name} = ${shape.values.map(quote).join(' | ')};`;
    if (line.length <= LINE_WIDTH) return line;
    return `export type ${shape.name} =\n${indent(shape.values.map((value) => `| ${quote(value)}`).join('\n'))};`;
  }
  // One type serves both requests and responses, so a field that only one of them has is optional.
  const members = shape.fields.map((field) =>
    member(field.wireName, orNull(typeOf(field.shape), field.nullable), field.required && !field.onlyIn),
  );
  if (shape.others) members.push('[name: string]: unknown');
  return `export type ${shape.name} = ${block(members, ';')};`;
}

/** The type of each operation's query, under the service's names. */
export function queryShapes({ operations, typeNames }: Service): Map<ImportedOperation, ObjectShape> {
  const shapes = new Map<ImportedOperation, ObjectShape>();
  for (const operation of operations) {
    const fields = operation.parameters.filter(({ location }) => location === 'query');
    if (fields.length === 0) continue;
    shapes.set(operation, {
      kind: 'object',
      name: typeNames.claim(`${pascalCase(operation.name)}Query`),
      fields,
    });
  }
  return shapes;
}

function orNull(type: string, nullable = false): string {
  return nullable && type !== 'unknown' ? `${type} | null` : type;
}
