import {
  defaultTypeResolver,
  type GraphQLInterfaceType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  type GraphQLUnionType,
  isInterfaceType,
  isUnionType,
} from 'graphql';
import { badInput } from '../../core/breakwater-error.ts';
import { hiddenField } from '../../core/values/hidden-field.ts';
import { entityAccess } from '../auth/access-rules.ts';
import type { Context } from '../context.ts';
import { ownTypes } from './copy-schema.ts';
import { type EntityType, hasKey, isEntity, type Reference, referenceReader } from './entity-keys.ts';

type LookUp = (reference: Reference, context: Context, info: GraphQLResolveInfo) => unknown;

/** Reads the function from where @apollo/subgraph keeps it, as do the libraries that build subgraphs in code. */
function referenceResolverOf({ extensions }: EntityType): LookUp | undefined {
  return (extensions.apollo as { subgraph?: { resolveReference?: LookUp } } | undefined)?.subgraph
    ?.resolveReference;
}

function entitiesOf(schema: GraphQLSchema): EntityType[] {
  return ownTypes(schema).filter((type) => isEntity(schema, type));
}

export function entityProblems(schema: GraphQLSchema): string[] {
  if (!schema.getQueryType()!.getFields()._entities) return [];
  const union = schema.getType('_Entity');
  if (!isUnionType(union)) return ['_entities must return the union _Entity'];
  const withoutKey = union
    .getTypes()
    .filter((type) => ![type, ...type.getInterfaces()].some((owner) => hasKey(schema, owner)));
  return [
    ...withoutKey.map(
      ({ name }) => `${name} is in _Entity, but has no @key in its AST or extensions.directives`,
    ),
    // Without a reference resolver, whatever the caller sent as a representation would pass for the entity.
    ...entitiesOf(schema)
      .filter((type) => typeof referenceResolverOf(type) !== 'function')
      .map(
        ({ name }) =>
          `${name} has a @key, but no __resolveReference (extensions.apollo.subgraph.resolveReference)`,
      ),
  ];
}

/**
 * Replaces the resolver of `Query._entities`. Apollo's own fails the whole list for one bad representation, and writes `__typename` onto
 * entities, which may be frozen or shared. Every look-up starts in the same tick, so the database batches them.
 */
export function resolveEntities(copy: GraphQLSchema): void {
  const field = copy.getQueryType()!.getFields()._entities;
  if (!field) return;
  // Type names are kept by request, because a weak entry for each entity would slow garbage collection on long lists.
  const typeNamesIn = hiddenField<Map<object, string>>();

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
    const checkAccess = entityAccess(copy, type);
    const readReference = referenceReader(copy, type);
    const resolveReference = referenceResolverOf(type)!;
    const labelledAsConcrete = async (
      entity: object,
      context: Context,
      info: GraphQLResolveInfo,
    ): Promise<object> => {
      const concrete = await concreteType(type.name, entity, context, info);
      entityAccess(info.schema, concrete)?.(context.caller);
      return labelled(entity, concrete.name, context);
    };
    // This is no async function, because a suspended one for each key would be much of a long list's memory.
    return (given, context, info) => {
      try {
        checkAccess?.(context.caller);
        return Promise.resolve(resolveReference(readReference(given), context, info)).then((entity) => {
          if (entity == null || entity instanceof Error) return entity;
          return isInterfaceType(type)
            ? labelledAsConcrete(entity, context, info)
            : labelled(entity, type.name, context);
        });
      } catch (error) {
        return Promise.reject(error as Error);
      }
    };
  }

  const lookUps = new Map<unknown, LookUp>(entitiesOf(copy).map((type) => [type.name, lookUpFor(type)]));
  const unknownType = (): Error => badInput('representations', "must each have an entity's __typename");

  field.resolve = (_, args: { representations: Reference[] }, context: Context, info) =>
    args.representations.map(
      (given) => lookUps.get(given.__typename)?.(given, context, info) ?? unknownType(),
    );
  (copy.getType('_Entity') as GraphQLUnionType).resolveType = (entity: object, context: Context) =>
    typeNamesIn.get(context)?.get(entity);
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
