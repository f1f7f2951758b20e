import { argumentsOf, type ImportedOperation } from '../model/operation.ts';
import type { Service } from '../model/service.ts';
import {
  type DataDirection,
  type ShapeField,
  fieldsOf,
  innermost,
  type NamedShape,
  type ObjectShape,
  type TypeShape,
} from '../model/shape.ts';
import type { GraphqlTypes } from './graphql-types.ts';
import { block, described, file, indent, LINE_WIDTH, wrap } from '../../source/source-text.ts';

const MAX_LISTED_VALUES = 40;

const SCALARS = {
  BigInt:
    'A whole number of any size. Beyond 2^53, where a JSON number loses digits, it is a string of digits.',
  JSON: 'Any JSON value.',
};

const ANSWER_NOTES: Partial<Record<ImportedOperation['response']['format'], string>> = {
  empty: 'True when the service answers with success.',
  undescribed: 'What the service answers, or true when its answer is empty.',
};

export function printSchema(service: Service, types: GraphqlTypes): string {
  const root = (name: string, operations: ImportedOperation[] = []): string | false =>
    operations.length > 0 &&
    `type ${name} @scope(name: "${service.name}") ${block([operations.map((each) => rootField(each, types)).join('\n\n')], '')}`;
  const roots = Object.groupBy(service.operations, ({ safety }) =>
    safety === 'read' ? 'Query' : 'Mutation',
  );
  return file([
    wrap(`Imported from ${service.title}.`, LINE_WIDTH - 2)
      .map((line) => `# ${line}`)
      .join('\n'),
    root('Query', roots.Query),
    root('Mutation', roots.Mutation),
    ...[...types.outputs].map(([shape, name]) => definition(shape, name, 'output', types)),
    ...[...types.inputs].map(([shape, name]) => definition(shape, name, 'input', types)),
    ...[...types.scalars].map(([kind, name]) => described([SCALARS[kind]], `scalar ${name}`)),
  ]);
}

function rootField(operation: ImportedOperation, types: GraphqlTypes): string {
  const { summary, description, response, deprecated } = operation;
  const name = types.rootFields.get(operation.name)!;
  const list = argumentsOf(operation).map((argument) => field(argument, 'input', argument.required, types));
  const result = `: ${types.reference(response.shape, 'output')}${deprecated ? ' @deprecated' : ''}`;
  const line = `${name}${list.length > 0 ? `(${list.join(', ')})` : ''}${result}`;
  const fits = list.length === 0 || (line.length < LINE_WIDTH - 2 && !line.includes('\n'));
  const notes = [summary, description, ANSWER_NOTES[response.format], hint(response.shape, 'output', types)];
  return described(notes, fits ? line : `${name}(\n${indent(list.join('\n'))}\n)${result}`);
}

function definition(shape: NamedShape, name: string, direction: DataDirection, types: GraphqlTypes): string {
  if (shape.kind === 'enum') return `enum ${name} ${block(shape.values, '')}`;
  // Output fields are all nullable. Otherwise one field that the service leaves out would make the whole answer null.
  const fields = fieldsOf(shape, direction).map((each) =>
    field(each, direction, direction === 'input' && isNeeded(each) && !needs(each.shape, shape), types),
  );
  if (shape.others) {
    const others = `${shape.others}: ${types.reference({ kind: 'map' }, direction)}`;
    fields.push(described(['An object of the properties that have no field here.'], others));
  }
  return described(
    [shape.description],
    `${direction === 'input' ? 'input' : 'type'} ${name} ${block(fields, '')}`,
  );
}

function field(
  { name, shape, description, deprecated }: ShapeField,
  direction: DataDirection,
  nonNull: boolean,
  types: GraphqlTypes,
): string {
  // GraphQL doesn't let what is required be deprecated.
  const suffix = nonNull ? '!' : deprecated ? ' @deprecated' : '';
  return described(
    [description, hint(shape, direction, types)],
    `${name}: ${types.reference(shape, direction)}${suffix}`,
  );
}

function isNeeded({ required, nullable }: ShapeField): boolean {
  return required && !nullable;
}

/** Whether `shape` requires `owner` through required fields. GraphQL refuses an input type that requires itself. */
function needs(shape: TypeShape, owner: ObjectShape): boolean {
  const needed = new Set([shape]);
  for (const each of needed) {
    if (each.kind === 'object')
      for (const next of fieldsOf(each, 'input').filter(isNeeded)) needed.add(next.shape);
  }
  return needed.has(owner);
}

/** Describes what the type String doesn't show: that the value is Base64, or one of an enum's values. */
function hint(given: TypeShape, direction: DataDirection, types: GraphqlTypes): string | undefined {
  const shape = innermost(given);
  if (shape.kind === 'base64') return 'Bytes, in Base64.';
  if (shape.kind !== 'enum' || types.reference(shape, direction) !== 'String') return undefined;
  const listed = shape.values.slice(0, MAX_LISTED_VALUES).map((value) => `\`${value}\``);
  return `One of: ${listed.join(', ')}${shape.values.length > listed.length ? ', and more' : ''}.`;
}
