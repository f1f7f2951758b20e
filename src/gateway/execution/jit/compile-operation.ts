import {
  type BooleanValueNode,
  type DirectiveNode,
  type DocumentNode,
  type ExecutionResult,
  GraphQLError,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  Kind,
  locatedError,
  parseType,
  type SelectionNode,
  visit,
} from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import { fragmentsOf } from '../../limits/document-shape.ts';
import type { Variables } from '../../limits/operation-cost.ts';
import { SHARED_SERIALIZERS } from '../../values/exact-scalars.ts';
import { conditionOf } from './jit-eligibility.ts';
import { adaptForJit, COERCED } from './adapt-for-jit.ts';
import type { OperationPlan } from '../operation-plan.ts';

/** Takes variables that graphql-js has coerced. A result without `data` means that nothing has run. */
export type CompiledOperation = (
  coerced: Variables,
  context: unknown,
  root?: unknown,
) => ExecutionResult | Promise<ExecutionResult>;

/**
 * Compiles for the given values of the variables that `@skip` and `@include` read. It gives undefined if graphql-jit
 * can't.
 */
export type Compile = (
  plan: OperationPlan,
  conditions: Variables,
  readsAhead: boolean,
) => CompiledOperation | undefined;

export function compilerFor(schema: GraphQLSchema): Compile {
  const jitSchemas = new Map<boolean, GraphQLSchema>();
  return ({ document, operation }, conditions, readsAhead) => {
    const jitSchema = jitSchemas.get(readsAhead) ?? adaptForJit(schema, readsAhead);
    jitSchemas.set(readsAhead, jitSchema);
    const fragments = Object.assign(Object.create(null), Object.fromEntries(fragmentsOf(document)));
    const compiled = compileQuery(jitSchema, documentForJit(document, conditions), operation.name?.value, {
      customSerializers: SHARED_SERIALIZERS,
      // A resolver's `info` tells of the real schema and operation, and not of our copies.
      resolverInfoEnricher({ parentType: { name }, fieldName }): Partial<GraphQLResolveInfo> {
        const parentType = schema.getType(name) as GraphQLObjectType;
        const field = parentType.getFields()[fieldName];
        return { schema, operation, fragments, parentType, ...(field && { returnType: field.type }) };
      },
    });
    if (!isCompiledQuery(compiled)) return undefined;
    return (coerced, context, root) => {
      const result = compiled.query(root, context, coerced);
      return 'then' in result ? result.then(withStandardErrors) : withStandardErrors(result);
    };
  };
}

/**
 * Applies `@skip` and `@include` beforehand, because graphql-jit would order an object's keys as if nothing were
 * skipped.
 */
function documentForJit(document: DocumentNode, conditions: Variables): DocumentNode {
  function excludes(directive: DirectiveNode): boolean {
    const condition = conditionOf(directive);
    if (!condition) return false;
    const value =
      condition.kind === Kind.VARIABLE
        ? conditions[condition.name.value] === true
        : (condition as BooleanValueNode).value;
    return value === (directive.name.value === 'skip');
  }
  const dropIfExcluded = (node: SelectionNode): null | undefined =>
    node.directives?.some(excludes) ? null : undefined;
  return visit(document, {
    Field: dropIfExcluded,
    InlineFragment: dropIfExcluded,
    FragmentSpread: dropIfExcluded,
    Directive: (directive) => (conditionOf(directive) ? null : undefined),
    VariableDefinition: {
      leave: ({ kind, variable }) => ({ kind, variable, type: parseType(COERCED.name) }),
    },
  });
}

/** graphql-jit's errors only look like GraphQLErrors, and Apollo Server trips over the difference. */
function withStandardErrors(result: ExecutionResult): ExecutionResult {
  if (!result.errors) return result;
  const errors = result.errors.map(({ message, path, locations, originalError }) => {
    // `serializeForJit` passes a scalar's error as the message, which is all that graphql-jit keeps.
    const thrown: unknown = originalError ?? (typeof message === 'string' ? undefined : message);
    const error =
      thrown === undefined ? new GraphQLError(message, { path }) : locatedError(thrown, undefined, path);
    return error === thrown || error.locations ? error : Object.assign(error, { locations });
  });
  return { errors, data: result.data };
}
