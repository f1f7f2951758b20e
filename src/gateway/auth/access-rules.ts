import { getDirective } from '@graphql-tools/utils';
import type { GraphQLField, GraphQLInterfaceType, GraphQLObjectType, GraphQLSchema } from 'graphql';
import { forbidden } from '../../core/breakwater-error.ts';
import { isEntity } from '../schema/entity-keys.ts';
import { type Caller, signedIn } from './caller.ts';

export const ACCESS_DIRECTIVES = `
  "Needs no token. Without this, a root field or an entity needs a valid one."
  directive @public on FIELD_DEFINITION | OBJECT | INTERFACE

  "Needs a token with this scope. Where there are several, all are needed."
  directive @scope(name: String!) repeatable on FIELD_DEFINITION | OBJECT | INTERFACE
`;

/** Throws UNAUTHENTICATED or FORBIDDEN. */
export type AccessCheck = (caller: Caller | null) => void;

type Owner = GraphQLObjectType | GraphQLInterfaceType;
type Field = GraphQLField<unknown, unknown>;

/** What it takes to look an entity up by its key; undefined where anyone may. */
export function entityAccess(schema: GraphQLSchema, type: Owner): AccessCheck | undefined {
  return checkFor(!isPublic(schema, type), scopesOf(schema, [type, ...type.getInterfaces()]));
}

/** What it takes to read a field; undefined where anyone who got this far may. */
export function fieldAccess(schema: GraphQLSchema, type: Owner, field: Field): AccessCheck | undefined {
  const isRoot = type === schema.getQueryType() || type === schema.getMutationType();
  const needsToken =
    (isRoot || isEntity(schema, type)) && !isPublic(schema, type) && !isPublic(schema, field);
  const owners = [type, ...type.getInterfaces()];
  const fields = owners.flatMap((owner) => owner.getFields()[field.name] ?? []);
  return checkFor(needsToken, scopesOf(schema, [...owners, ...fields]));
}

function isPublic(schema: GraphQLSchema, element: Owner | Field): boolean {
  return getDirective(schema, element, 'public') !== undefined;
}

function scopesOf(schema: GraphQLSchema, elements: readonly (Owner | Field)[]): string[] {
  return elements.flatMap((element) => getDirective(schema, element, 'scope') ?? []).map(({ name }) => name);
}

function checkFor(needsToken: boolean, scopes: readonly string[]): AccessCheck | undefined {
  if (scopes.length === 0) return needsToken ? signedIn : undefined;
  return (caller) => {
    const granted = signedIn(caller).scopes;
    const missing = scopes.find((scope) => !granted.includes(scope));
    if (missing !== undefined) throw forbidden(`This needs the scope "${missing}".`);
  };
}
