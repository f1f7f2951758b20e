import {
  defaultTypeResolver,
  type GraphQLInterfaceType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  isInterfaceType,
} from 'graphql';
import { badInput } from '../../core/breakwater-error.ts';
import { entityAccess } from '../auth/access-rules.ts';
import type { Context } from '../context.ts';
import { type EntityType, isEntity, type Reference, referenceReader } from './entity-keys.ts';
import type { Resolvers } from './merge-resolvers.ts';

type LookUp = (reference: Reference, context: Context, info: GraphQLResolveInfo) => unknown;

/**
 * `Query._entities`. Apollo's own fails the whole list for one bad representation, and writes `__typename` onto
 * entities, which may be frozen or shared. Every look-up starts in the same tick, so the database batches them.
 */
export function entityResolvers(schema: GraphQLSchema, resolvers: Resolvers): Resolvers {
  if (!schema.getType('_Entity')) return {};
  // Type names are kept by request, because a weak entry for each entity would slow garbage collection on long lists.
  const typeNamesIn = new WeakMap<Context, Map<object, string>>();

  function labelled(entity: object, typeName: string, context: Context): object {
    let typeNames = typeNamesIn.get(context);
    if (!typeNames) typeNamesIn.set(context, (typeNames = new Map()));
    // One object may stand for two types, and then each needs its own identity.
    const taken = (typeNames.get(entity) ?? typeName) !== typeName;
    const own: object = taken ? Object.assign(Object.create(Object.getPrototypeOf(entity)), entity) : entity;
    typeNames.set(own, typeName);
    return own;
  }

  function lookUpFor(type: EntityType): LookUp {
    const checkAccess = entityAccess(schema, type);
    const readReference = referenceReader(schema, type);
    const resolveReference = resolvers[type.name]?.__resolveReference as LookUp;
    return async (given, context, info) => {
      checkAccess?.(context.caller);
      const entity = await resolveReference(readReference(given), context, info);
      if (entity == null || entity instanceof Error) return entity;
      if (!isInterfaceType(type)) return labelled(entity, type.name, context);
      const concrete = await concreteType(type.name, entity, context, info);
      entityAccess(info.schema, concrete)?.(context.caller);
      return labelled(entity, concrete.name, context);
    };
  }

  const entities = Object.values(schema.getTypeMap()).filter((type) => isEntity(schema, type));
  const lookUps = new Map<unknown, LookUp>(entities.map((type) => [type.name, lookUpFor(type)]));
  const unknownType = (): Error => badInput('representations', "must each have an entity's __typename");

  return {
    [schema.getQueryType()!.name]: {
      _entities: (
        _: unknown,
        args: { representations: Reference[] },
        context: Context,
        info: GraphQLResolveInfo,
      ) =>
        args.representations.map(
          (given) => lookUps.get(given.__typename)?.(given, context, info) ?? unknownType(),
        ),
    },
    _Entity: { __resolveType: (entity: object, context: Context) => typeNamesIn.get(context)?.get(entity) },
  };
}

async function concreteType(
  interfaceName: string,
  entity: object,
  context: Context,
  info: GraphQLResolveInfo,
): Promise<EntityType> {
  const type = info.schema.getType(interfaceName) as GraphQLInterfaceType;
  const name = await (type.resolveType ?? defaultTypeResolver)(entity, context, info, type);
  const concrete = info.schema.getPossibleTypes(type).find((possible) => possible.name === name);
  if (concrete) return concrete;
  throw new Error(`${type.name}.__resolveType must name a type that implements it, but gave ${name}.`);
}
