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
import { type AccessCheck, guardedProperties } from '../../auth/access-rules.ts';
import type { Context } from '../../context.ts';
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
  const bySelection = new WeakMap<readonly FieldNode[], readonly Leaf[]>();
  const leavesAt = ({
    fieldNodes: selection,
    fragments,
    variableValues,
  }: GraphQLResolveInfo): readonly Leaf[] => {
    let leaves = bySelection.get(selection);
    if (leaves) return leaves;
    const { fields } = collectSubFields(
      schema,
      fragments,
      { coerced: variableValues, sources: {} },
      type,
      selection as FieldNode[],
    );
    leaves = [...fields.values()].flatMap((fieldNodes) => {
      const field = type.getFields()[fieldNodes[0]!.name.value];
      if (!field || !isProperty(schema, type, field)) return [];
      const resolve = unconvertedResolver(field);
      return { field, fieldNodes, checkAccess: resolve && guardedProperties.get(resolve) };
    });
    bySelection.set(selection, leaves);
    return leaves;
  };

  return (source, context, info, indexes) => {
    if (source == null || source instanceof Error) return source;
    const read = new Leaves(source);
    const values = (typeof source === 'object' || typeof source === 'function' ? source : NOTHING) as Leaves;
    let pending: PromiseLike<unknown>[] | undefined;
    for (const { field, fieldNodes, checkAccess } of leavesAt(info)) {
      const { name } = field;
      try {
        checkAccess?.((context as Context).caller);
        let value = values[name];
        if (typeof value === 'function') {
          const prev = indexes.reduce<Path>(
            (outer, key) => ({ prev: outer, key, typename: undefined }),
            info.path,
          );
          const own = { fieldName: name, fieldNodes, returnType: field.type, parentType: type };
          value = value.call(source, {}, context, {
            ...info,
            ...own,
            path: { prev, key: name, typename: type.name },
          });
        }
        read[name] = value;
        if (isThenable(value)) (pending ??= []).push(settleInto(read, name, value));
      } catch (thrown) {
        read[name] = asError(thrown);
      }
    }
    if (!pending) return read;
    awaitsProperties.add(info.operation);
    return Promise.all(pending).then(() => read);
  };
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
