import { execute, type ExecutionResult, getVariableValues, type GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { introspectingDefaults } from '../values/default-values.ts';
import { type Compile, type CompiledOperation, compilerFor } from './jit/compile-operation.ts';
import { weightOf } from './document-store.ts';
import { assessEligibility, type JitEligibility } from './jit/jit-eligibility.ts';
import { awaitsProperties } from './jit/leaf-reader.ts';
import type { OperationPlan } from './operation-plan.ts';

/** An operation that comes only once or twice is not worth compiling. */
const RUNS_BEFORE_COMPILING = 2;
/** The compiler rests this many times as long as it worked, so a flood of queries gets a twentieth of the CPU. */
const REST_FACTOR = 19;
const COMPILED_BYTES = 32 * 2 ** 20;
const BYTES_PER_FIELD = 4_000;
const MAX_VARIABLE_ERRORS = 5;

type Result = ExecutionResult | Promise<ExecutionResult>;
type Coercion = ReturnType<typeof getVariableValues>;

interface OperationStats {
  readonly id: string;
  runs: number;
  eligibility: JitEligibility | undefined;
}

/** Runs an operation with graphql-jit where that is worth it and gives the same answer, and else with graphql-js. */
export class OperationRunner {
  readonly #schema: GraphQLSchema;
  readonly #compileOperation: Compile;
  readonly #clock: Clock;
  readonly #stats = new WeakMap<OperationPlan, OperationStats>();
  readonly #compiled = new LRUCache<string, CompiledOperation>({ maxSize: COMPILED_BYTES });
  #plansSeen = 0;
  #restUntil = -Infinity;

  constructor(schema: GraphQLSchema, clock: Clock) {
    this.#schema = schema;
    this.#compileOperation = compilerFor(schema);
    this.#clock = clock;
  }

  get compiledCount(): number {
    return this.#compiled.size;
  }

  run(plan: OperationPlan, variables: Variables, context: unknown): Result {
    return this.#run(plan, variables, context, undefined, undefined);
  }

  /**
   * Gives a runner for a subscription's events. The variables are the same for every event, so they are coerced once.
   */
  forEvents(plan: OperationPlan, variables: Variables): (context: unknown, event: unknown) => Result {
    const coercion = this.#coerce(plan, variables);
    return (context, event) => this.#run(plan, variables, context, event, coercion);
  }

  #run(
    plan: OperationPlan,
    variables: Variables,
    context: unknown,
    root: unknown,
    coercion: Coercion | undefined,
  ): Result {
    const stats = this.#statsOf(plan);
    if (stats.runs++ === RUNS_BEFORE_COMPILING) stats.eligibility = assessEligibility(this.#schema, plan);
    if (!stats.eligibility) return this.interpret(plan, variables, context, root);

    const { coerced, errors } = coercion ?? this.#coerce(plan, variables);
    if (errors) return { errors };
    const result = this.#compiledFor(plan, stats, coerced)?.(coerced, context, root);
    return result && ('then' in result || result.data !== undefined)
      ? result
      : this.interpret(plan, variables, context, root);
  }

  interpret(
    { document, operation }: OperationPlan,
    variables: Variables,
    context: unknown,
    root?: unknown,
  ): Result {
    const request = {
      schema: this.#schema,
      document,
      operationName: operation.name?.value,
      variableValues: variables,
      contextValue: context,
      rootValue: root,
      options: { maxCoercionErrors: MAX_VARIABLE_ERRORS },
    };
    return introspectingDefaults(this.#schema, () => execute(request) as Result);
  }

  #coerce({ operation }: OperationPlan, variables: Variables): Coercion {
    return getVariableValues(this.#schema, operation.variableDefinitions ?? [], variables, {
      maxErrors: MAX_VARIABLE_ERRORS,
    });
  }

  #compiledFor(
    plan: OperationPlan,
    stats: OperationStats,
    coerced: Variables,
  ): CompiledOperation | undefined {
    const readsAhead = stats.eligibility!.readsAhead && !awaitsProperties.has(plan.operation);
    let key = readsAhead ? stats.id : `${stats.id} `;
    for (const name of stats.eligibility!.conditions) {
      // A null condition is an error wherever it is reached, which only graphql-js can tell.
      if (typeof coerced[name] !== 'boolean') return undefined;
      key += coerced[name] ? '+' : '-';
    }
    return this.#compiled.get(key) ?? this.#compile(key, plan, stats, coerced, readsAhead);
  }

  #compile(
    key: string,
    plan: OperationPlan,
    stats: OperationStats,
    coerced: Variables,
    readsAhead: boolean,
  ): CompiledOperation | undefined {
    const startedAt = this.#clock.now();
    if (startedAt < this.#restUntil) return undefined;
    const compiled = this.#compileOperation(plan, coerced, readsAhead);
    const endedAt = this.#clock.now();
    this.#restUntil = endedAt + (endedAt - startedAt) * REST_FACTOR;

    if (!compiled) return (stats.eligibility = undefined);
    this.#compiled.set(key, compiled, {
      size: weightOf(plan.document) + stats.eligibility!.fieldCount * BYTES_PER_FIELD,
    });
    return compiled;
  }

  #statsOf(plan: OperationPlan): OperationStats {
    let stats = this.#stats.get(plan);
    if (!stats) {
      stats = { id: String(this.#plansSeen++), runs: 0, eligibility: undefined };
      this.#stats.set(plan, stats);
    }
    return stats;
  }
}
