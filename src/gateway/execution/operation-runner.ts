import { execute, type ExecutionResult, getVariableValues, type GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { type Compile, type CompiledOperation, compilerFor } from './compile-operation.ts';
import { weightOf } from './document-store.ts';
import { assessEligibility, type JitEligibility } from './jit-eligibility.ts';
import { awaitsProperties } from './jit-leaves.ts';
import type { OperationPlan } from './operation-plan.ts';

/** An operation that comes only once or twice is not worth compiling. */
const RUNS_BEFORE_COMPILING = 2;
/** The compiler rests this many times as long as it worked, so a flood of queries gets a twentieth of the CPU. */
const REST_FACTOR = 19;
const COMPILED_BYTES = 32 * 2 ** 20;
const BYTES_PER_FIELD = 4_000;
const MOST_VARIABLE_ERRORS = 5;

type Result = ExecutionResult | Promise<ExecutionResult>;
type Coercion = ReturnType<typeof getVariableValues>;

interface History {
  readonly id: string;
  runs: number;
  eligibility: JitEligibility | undefined;
}

/** Runs an operation with graphql-jit where that is worth it and gives the same answer, and else with graphql-js. */
export class OperationRunner {
  readonly #schema: GraphQLSchema;
  readonly #compileOperation: Compile;
  readonly #clock: Clock;
  readonly #histories = new WeakMap<OperationPlan, History>();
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

  /** For a subscription, whose variables are the same for every event. */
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
    const history = this.#historyOf(plan);
    if (history.runs++ === RUNS_BEFORE_COMPILING) history.eligibility = assessEligibility(this.#schema, plan);
    if (!history.eligibility) return this.interpret(plan, variables, context, root);

    const { coerced, errors } = coercion ?? this.#coerce(plan, variables);
    if (errors) return { errors };
    const result = this.#compiledFor(plan, history, coerced)?.(coerced, context, root);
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
    return execute({
      schema: this.#schema,
      document,
      operationName: operation.name?.value,
      variableValues: variables,
      contextValue: context,
      rootValue: root,
      options: { maxCoercionErrors: MOST_VARIABLE_ERRORS },
    }) as Result;
  }

  #coerce({ operation }: OperationPlan, variables: Variables): Coercion {
    return getVariableValues(this.#schema, operation.variableDefinitions ?? [], variables, {
      maxErrors: MOST_VARIABLE_ERRORS,
    });
  }

  #compiledFor(plan: OperationPlan, history: History, coerced: Variables): CompiledOperation | undefined {
    const readsAhead = history.eligibility!.readsAhead && !awaitsProperties.has(plan.operation);
    let key = readsAhead ? history.id : `${history.id} `;
    for (const name of history.eligibility!.conditions) {
      // A null condition is an error wherever it is reached, which only graphql-js can tell.
      if (typeof coerced[name] !== 'boolean') return undefined;
      key += coerced[name] ? '+' : '-';
    }
    return this.#compiled.get(key) ?? this.#compile(key, plan, history, coerced, readsAhead);
  }

  #compile(
    key: string,
    plan: OperationPlan,
    history: History,
    coerced: Variables,
    readsAhead: boolean,
  ): CompiledOperation | undefined {
    const startedAt = this.#clock.now();
    if (startedAt < this.#restUntil) return undefined;
    const compiled = this.#compileOperation(plan, coerced, readsAhead);
    const endedAt = this.#clock.now();
    this.#restUntil = endedAt + (endedAt - startedAt) * REST_FACTOR;

    if (!compiled) return (history.eligibility = undefined);
    this.#compiled.set(key, compiled, {
      size: weightOf(plan.document) + history.eligibility!.fieldCount * BYTES_PER_FIELD,
    });
    return compiled;
  }

  #historyOf(plan: OperationPlan): History {
    let history = this.#histories.get(plan);
    if (!history) {
      history = { id: String(this.#plansSeen++), runs: 0, eligibility: undefined };
      this.#histories.set(plan, history);
    }
    return history;
  }
}
