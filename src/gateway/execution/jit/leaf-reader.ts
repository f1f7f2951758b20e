import { collectSubFields } from '@graphql-tools/utils';
import {
  type FieldNode,
  getNullableType,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  isLeafType,
  type OperationDefinitionNode,
} from 'graphql';
import { type AccessCheck, callerToCheck, guardedProperties } from '../../auth/access-rules.ts';
import { rootTypes } from '../../schema/copy-schema.ts';
import { unconvertedResolver } from '../../values/exact-scalars.ts';
import { isThenable } from '../../values/resolved-values.ts';

type Field = GraphQLField<unknown, unknown>;
type Path = GraphQLResolveInfo['path'];

interface Leaf {
  readonly field: Field;
  readonly fieldNodes: readonly FieldNode[];
  readonly checkAccess: AccessCheck | undefined;
}

/**
 * Whether the field is a scalar or an enum that is read straight from its source. Its value may still be a method or a
 * promise.
 */
export function isProperty(schema: GraphQLSchema, type: GraphQLObjectType, field: Field): boolean {
  const resolve = unconvertedResolver(field);
  return (
    !rootTypes(schema).includes(type) &&
    field.args.length === 0 &&
    isLeafType(getNullableType(field.type)) &&
    (!resolve || guardedProperties.has(resolve))
  );
}

/**
 * The operations in which a property was a promise. Awaiting it delays the object's other fields, so these stop
 * reading ahead.
 */
export const awaitsProperties = new WeakSet<OperationDefinitionNode>();

/**
 * Replaces a resolver's source object, and holds the selected leaf fields, read as graphql-js would read them.
 * graphql-jit can take these as plain properties, which saves a resolver call and an `info` object for each.
 */
export class Leaves {
  [name: string]: unknown;
  readonly #source: unknown;

  constructor(source: unknown) {
    this.#source = source;
  }

  static sourceOf(given: unknown): unknown {
    return given instanceof Leaves ? given.#source : given;
  }
}

/**
 * Reads the leaves of an object that a field returned. `indexes` are the object's position within that field's lists.
 */
export type ReadLeaves = (
  source: unknown,
  context: unknown,
  info: GraphQLResolveInfo,
  indexes: readonly number[],
) => unknown;

export function leafReader(schema: GraphQLSchema, type: GraphQLObjectType): ReadLeaves {
  // graphql-jit makes one `fieldNodes` list for each selection of a compiled operation, so the list can be the key.
  const bySelection = new WeakMap<readonly FieldNode[], ReadLeaves>();
  return (source, context, info, indexes) => {
    if (source == null || source instanceof Error) return source;
    let read = bySelection.get(info.fieldNodes);
    if (!read) bySelection.set(info.fieldNodes, (read = compileReader(type, leavesAt(schema, type, info))));
    return read(source, context, info, indexes);
  };
}

function leavesAt(
  schema: GraphQLSchema,
  type: GraphQLObjectType,
  { fieldNodes: selection, fragments, variableValues }: GraphQLResolveInfo,
): Leaf[] {
  const variables = { coerced: variableValues, sources: {} };
  const { fields } = collectSubFields(schema, fragments, variables, type, selection as FieldNode[]);
  return [...fields.values()].flatMap((fieldNodes) => {
    const field = type.getFields()[fieldNodes[0]!.name.value];
    if (!field || !isProperty(schema, type, field)) return [];
    const resolve = unconvertedResolver(field);
    return { field, fieldNodes, checkAccess: resolve && guardedProperties.get(resolve) };
  });
}

/** Generates code that names each property, which V8 runs several times as fast as a loop over the names. */
function compileReader(type: GraphQLObjectType, leaves: readonly Leaf[]): ReadLeaves {
  const steps = leaves.map(({ field, checkAccess }, i) => {
    const name = JSON.stringify(field.name);
    // Fields with the same rules have the same check, which need not run again once it has passed.
    const check = `if (passed !== checks[${i}]) { checks[${i}](callerToCheck(context)); passed = checks[${i}]; }`;
    return `try {
      ${checkAccess ? check : ''}
      value = values[${name}];
      if (typeof value === 'function') value = value.call(source, {}, context, infoFor(${i}, info, indexes));
      read[${name}] = value;
      if (typeof value === 'object' && isThenable(value)) (pending ??= []).push(settleInto(read, ${name}, value));
    } catch (thrown) {
      read[${name}] = asError(thrown);
    }`;
  });
  const checks = leaves.map(({ checkAccess }) => checkAccess);
  const infoFor = (i: number, info: GraphQLResolveInfo, indexes: readonly number[]): GraphQLResolveInfo =>
    infoOfLeaf(type, leaves[i]!, info, indexes);
  const used = {
    Leaves,
    NOTHING,
    checks,
    callerToCheck,
    infoFor,
    isThenable,
    settleInto,
    asError,
    whenSettled,
  };
  // oxlint-disable-next-line typescript/no-implied-eval
  const make = new Function(
    ...Object.keys(used),
    `return (source, context, info, indexes) => {
      const read = new Leaves(source);
      const values = typeof source === 'object' || typeof source === 'function' ? source : NOTHING;
      let value, passed, pending;
      ${steps.join('\n')}
      return pending ? whenSettled(read, pending, info) : read;
    };`,
  );
  return make(...Object.values(used)) as ReadLeaves;
}

function infoOfLeaf(
  type: GraphQLObjectType,
  { field, fieldNodes }: Leaf,
  info: GraphQLResolveInfo,
  indexes: readonly number[],
): GraphQLResolveInfo {
  const prev = indexes.reduce<Path>((outer, key) => ({ prev: outer, key, typename: undefined }), info.path);
  const path = { prev, key: field.name, typename: type.name };
  return { ...info, fieldName: field.name, fieldNodes, returnType: field.type, parentType: type, path };
}

function whenSettled(
  read: Leaves,
  pending: PromiseLike<unknown>[],
  info: GraphQLResolveInfo,
): Promise<Leaves> {
  awaitsProperties.add(info.operation);
  return Promise.all(pending).then(() => read);
}

const NOTHING = Object.create(null) as object;

function settleInto(read: Leaves, name: string, promised: PromiseLike<unknown>): PromiseLike<unknown> {
  return promised.then(
    (value) => void (read[name] = value),
    (thrown: unknown) => void (read[name] = asError(thrown)),
  );
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error
    ? thrown
    : new Error('Something other than an error was thrown.', { cause: thrown });
}
