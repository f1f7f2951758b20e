import {
  type GraphQLNamedType,
  type GraphQLSchema,
  isEnumType,
  isInterfaceType,
  isObjectType,
  isScalarType,
} from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { rootTypes } from './copy-schema.ts';
import { isEntity } from './entity-keys.ts';

/** Resolvers by type, then by field, as @graphql-tools/schema takes them. */
export type ResolverMap = object;

export interface ResolverSource {
  readonly name: string;
  readonly resolvers: ResolverMap;
}

export type Resolvers = Record<string, Record<string, unknown>>;

export const FEDERATION_FIELDS: readonly string[] = ['_service', '_entities'];

/** Joins the files' resolvers, or reports at once every way in which they and the schema disagree. */
export function mergeResolvers(schema: GraphQLSchema, sources: readonly ResolverSource[]): Resolvers {
  const merged: Resolvers = Object.create(null);
  const files = new Map<string, string>();
  const problems: string[] = [];

  for (const { name: file, resolvers } of sources) {
    for (const [typeName, members] of Object.entries(resolvers as Resolvers)) {
      const type = schema.getType(typeName);
      if (!type) problems.push(`${file}: ${typeName} has resolvers, but is not a type in the schema`);
      else if (isScalarType(type)) merged[typeName] = members;
      else {
        for (const [name, resolver] of Object.entries(members)) {
          const member = `${typeName}.${name}`;
          const earlier = files.get(member);
          const problem = earlier
            ? `already has a resolver in ${earlier}`
            : problemWith(schema, type, name, resolver);
          if (problem) problems.push(`${file}: ${member} ${problem}`);
          files.set(member, file);
          (merged[typeName] ??= {})[name] = resolver;
        }
      }
    }
  }

  const missing = requiredResolvers(schema).filter((member) => !files.has(member));
  problems.push(...missing.map((member) => `${member} has no resolver`));
  if (problems.length > 0) throw new StartupError('The resolvers and the schema disagree:', problems);
  return merged;
}

function problemWith(
  schema: GraphQLSchema,
  type: GraphQLNamedType,
  name: string,
  resolver: unknown,
): string | undefined {
  if (!memberNames(type).includes(name)) return 'has a resolver, but is not in the schema';
  if (type === schema.getSubscriptionType()) {
    const { subscribe, resolve = subscribe } = Object(resolver) as Record<string, unknown>;
    const fits = typeof subscribe === 'function' && typeof resolve === 'function';
    return fits
      ? undefined
      : 'must be { subscribe, resolve }, where subscribe gives an async iterable such as db.watch()';
  }
  const resolve = (resolver as { resolve?: unknown } | undefined)?.resolve ?? resolver;
  return isEnumType(type) || typeof resolve === 'function' ? undefined : 'must be a function';
}

function memberNames(type: GraphQLNamedType): string[] {
  if (isEnumType(type)) return type.getValues().map(({ name }) => name);
  if (!isObjectType(type) && !isInterfaceType(type)) return ['__resolveType'];
  const typeTest = isObjectType(type) ? '__isTypeOf' : '__resolveType';
  return [...Object.keys(type.getFields()), typeTest, '__resolveReference'];
}

function requiredResolvers(schema: GraphQLSchema): string[] {
  const rootFields = rootTypes(schema).flatMap((type) =>
    Object.keys(type.getFields())
      .filter((name) => !FEDERATION_FIELDS.includes(name))
      .map((name) => `${type.name}.${name}`),
  );
  const entities = Object.values(schema.getTypeMap()).filter((type) => isEntity(schema, type));
  return [...rootFields, ...entities.map(({ name }) => `${name}.__resolveReference`)];
}
