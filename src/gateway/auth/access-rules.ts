import { getDirective } from '@graphql-tools/utils';
import {
  getNamedType,
  type GraphQLField,
  type GraphQLInterfaceType,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  isLeafType,
} from 'graphql';
import { forbidden } from '../../core/breakwater-error.ts';
import { rootTypes } from '../schema/copy-schema.ts';
import { isEntity } from '../schema/entity-keys.ts';
import { federationName } from '../schema/federation-link.ts';
import { type Access, signedIn } from '../../core/access.ts';
import type { Caller } from './caller.ts';

export const ACCESS_DIRECTIVES = `
  "Needs no token. Without this, a root field or an entity needs a valid one."
  directive @public on FIELD_DEFINITION | OBJECT | INTERFACE

  "Needs a token with this scope. Where there are several, all are needed."
  directive @scope(name: String!) repeatable on FIELD_DEFINITION | OBJECT | INTERFACE
`;

/** Throws UNAUTHENTICATED or FORBIDDEN. */
export type AccessCheck = (caller: Caller | null) => void;

/** A context that tracks its use gives the untracked context for this key. */
export const FOR_ACCESS_RULES = Symbol('context for access rules');

interface HasCaller {
  readonly caller: Caller | null;
  readonly [FOR_ACCESS_RULES]?: HasCaller;
}

/** The caller to give to an `AccessCheck`, and to nothing else. */
export function callerToCheck(context: HasCaller): Caller | null {
  return (context[FOR_ACCESS_RULES] ?? context).caller;
}

/** The resolvers that only check access and then read a property, with their checks. */
export const guardedProperties = new WeakMap<object, AccessCheck>();

type Owner = GraphQLObjectType | GraphQLInterfaceType;
type Field = GraphQLField<unknown, unknown>;
/** A caller meets a requirement by having every scope of any one of its lists. */
type Requirement = readonly (readonly string[])[];

/** The check for looking an entity up by its key, or undefined if anyone may. */
export function entityAccess(schema: GraphQLSchema, type: Owner): AccessCheck | undefined {
  return checkFor(!isPublic(schema, type), requirementsOf(schema, [type, ...type.getInterfaces()]));
}

/** The check for reading a field, or undefined if anyone who can reach it may. */
export function fieldAccess(schema: GraphQLSchema, type: Owner, field: Field): AccessCheck | undefined {
  const isRoot = rootTypes(schema).some((root) => root === type);
  const needsToken =
    (isRoot || isEntity(schema, type)) && !isPublic(schema, type) && !isPublic(schema, field);
  const owners = [type, ...type.getInterfaces()];
  const fields = owners.flatMap((owner) => owner.getFields()[field.name] ?? []);
  const leaf = [getNamedType(field.type)].filter(isLeafType);
  return checkFor(needsToken, requirementsOf(schema, [...owners, ...fields, ...leaf]));
}

function isPublic(schema: GraphQLSchema, element: Owner | Field): boolean {
  return ruleOf(element).public === true || getDirective(schema, element, 'public') !== undefined;
}

function ruleOf({ extensions }: GraphQLNamedType | Field): Access {
  return (extensions.breakwater as Access | undefined) ?? {};
}

/** A router enforces federation's two directives as well, but a client may come here without passing it. */
function requirementsOf(
  schema: GraphQLSchema,
  elements: readonly (GraphQLNamedType | Field)[],
): Requirement[] {
  const uses = (name: string): Record<string, unknown>[] =>
    elements.flatMap((element) => getDirective(schema, element, name) ?? []);
  return [
    ...elements.map((element) => ruleOf(element).scopes).flatMap((scopes) => (scopes ? [[[...scopes]]] : [])),
    ...uses('scope').map(({ name }) => [[name as string]]),
    ...uses(federationName(schema, 'requiresScopes')).map(({ scopes }) => scopes as Requirement),
    ...uses(federationName(schema, 'authenticated')).map(() => [[]]),
  ];
}

function checkFor(needsToken: boolean, requirements: readonly Requirement[]): AccessCheck | undefined {
  if (requirements.length === 0) return needsToken ? signedIn : undefined;
  const id = JSON.stringify(requirements);
  if (!scopeChecks.has(id)) scopeChecks.set(id, scopeCheck(requirements));
  return scopeChecks.get(id);
}

/** Equal requirements have one check, so that a compiled operation can run it once for all of an object's fields. */
const scopeChecks = new Map<string, AccessCheck>();

function scopeCheck(requirements: readonly Requirement[]): AccessCheck {
  return (caller) => {
    const granted = signedIn(caller).scopes;
    for (const choices of requirements) {
      if (isMet(choices, granted)) continue;
      const missing = choices.map((scopes) => scopes.find((scope) => !granted.includes(scope)));
      throw forbidden(`This needs the scope "${missing.join('" or "')}".`);
    }
  };
}

function isMet(choices: Requirement, granted: readonly string[]): boolean {
  return choices.some((scopes) => scopes.every((scope) => granted.includes(scope)));
}
