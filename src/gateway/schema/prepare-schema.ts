import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { callerToCheck, fieldAccess, guardedProperties } from '../auth/access-rules.ts';
import { accessRuleProblems } from '../auth/check-access-rules.ts';
import type { Context } from '../context.ts';
import { withOwnJournal } from '../execution/keyed-mutation.ts';
import { copyDefaultsOnUse, type ReadDefault } from '../values/default-values.ts';
import { convertBigints, replaceScalars } from '../values/exact-scalars.ts';
import { completeSchema } from './complete-schema.ts';
import { ownTypes, rootTypes } from './copy-schema.ts';
import { entityProblems, resolveEntities } from './entity-resolvers.ts';
import { FEDERATION_FIELDS } from './merge-resolvers.ts';
import { textCheck } from './storable-text.ts';

type Resolver = GraphQLFieldResolver<unknown, Context>;

interface PrepareOptions {
  readonly subgraph?: boolean | undefined;
  readonly readDefault?: ReadDefault;
}

const prepared = new WeakSet<GraphQLSchema>();

/**
 * Makes the schema that the gateway runs from any schema: access rules, exact scalars, storable text and federation's
 * look-ups. It works on a copy, because the host program may serve the original too.
 */
export function prepareSchema(given: GraphQLSchema, options: PrepareOptions = {}): GraphQLSchema {
  if (prepared.has(given)) return given;
  const schema = replaceScalars(completeSchema(given, options.subgraph));
  const problems = [
    ...accessRuleProblems(schema),
    ...unresolvedRootFields(schema),
    ...entityProblems(schema),
  ];
  if (problems.length > 0) throw new StartupError("The schema can't be served:", problems);

  resolveEntities(schema);
  printServiceOnce(schema);
  for (const type of ownTypes(schema).filter(isObjectType))
    for (const field of Object.values(type.getFields())) guard(schema, type, field);
  convertBigints(schema);
  copyDefaultsOnUse(schema, options.readDefault);
  prepared.add(schema);
  return schema;
}

/** The gateway has no root value, so such a field could never give anything. */
function unresolvedRootFields(schema: GraphQLSchema): string[] {
  return rootTypes(schema).flatMap((type) => {
    const needed = type === schema.getSubscriptionType() ? 'subscribe' : 'resolve';
    return Object.values(type.getFields())
      .filter((field) => !field[needed] && field.name !== '_entities')
      .map(({ name }) => `${type.name}.${name} has no \`${needed}\` function`);
  });
}

/** Apollo's resolver would print the whole schema again for anyone who asks. */
function printServiceOnce(schema: GraphQLSchema): void {
  const field = schema.getQueryType()!.getFields()._service;
  if (!field) return;
  const resolve = field.resolve!;
  let service: unknown;
  field.resolve = (...args) => (service ??= resolve(...args));
}

function guard(schema: GraphQLSchema, type: GraphQLObjectType, field: GraphQLField<unknown, Context>): void {
  // `_service` is for any router, and `_entities` checks each entity by itself.
  if (type === schema.getQueryType() && FEDERATION_FIELDS.includes(field.name)) return;
  const checkAccess = fieldAccess(schema, type, field as GraphQLField<unknown, unknown>);
  const checkText = textCheck(field.args);
  if (field.resolve) field.resolve = withOwnJournal(field.resolve);
  if (!checkAccess && !checkText) return;

  const guarded =
    (resolve: Resolver): Resolver =>
    (source, args, context, info) => {
      checkAccess?.(callerToCheck(context));
      checkText?.(args);
      return resolve(source, args, context, info);
    };
  const isProperty = !field.resolve && !checkText;
  field.resolve = guarded(field.resolve ?? defaultFieldResolver);
  if (isProperty) guardedProperties.set(field.resolve, checkAccess!);
  if (field.subscribe) field.subscribe = guarded(field.subscribe);
}
