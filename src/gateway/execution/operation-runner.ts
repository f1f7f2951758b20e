import { execute, type ExecutionResult, getVariableValues, GraphQLError, type GraphQLSchema } from 'graphql';
import { type CompiledQuery, compileQuery, isCompiledQuery } from 'graphql-jit';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import { variableDefaults, type Variables } from '../limits/operation-cost.ts';
import { weightOf } from './document-store.ts';
import { applyConditions, assessFitness, type Fitness } from './jit-fitness.ts';
import { adaptForJit } from './jit-schema.ts';
import type { OperationPlan } from './operation-plan.ts';

/** An operation that comes only once or twice is not worth compiling. */
const RUNS_BEFORE_COMPILING = 2;
/** The compiler rests this many times as long as it worked, so a flood of queries gets a twentieth of the CPU. */
const REST_FACTOR = 19;
const COMPILED_BYTES = 32 * 2 ** 20;
const BYTES_PER_FIELD = 4_000;
const MOST_VARIABLE_ERRORS = 5;

type Result = ExecutionResult | Promise<ExecutionResult>;

interface History {
  readonly id: string;
  readonly defaults: Variables;
  runs: number;
  fitness: Fitness | undefined;
}

/** Runs an operation with graphql-jit where that is worth it and gives the same answer, and else with graphql-js. */
export class OperationRunner {
  readonly #schema: GraphQLSchema;
  readonly #jitSchema: GraphQLSchema;
  readonly #clock: Clock;
  readonly #histories = new WeakMap<OperationPlan, History>();
  readonly #compiled = new LRUCache<string, CompiledQuery>({ maxSize: COMPILED_BYTES });
  #plansSeen = 0;
  #restUntil = -Infinity;

  constructor(schema: GraphQLSchema, clock: Clock) {
    this.#schema = schema;
    this.#jitSchema = adaptForJit(schema);
    this.#clock = clock;
  }

  get compiledCount(): number {
    return this.#compiled.size;
  }

  run(plan: OperationPlan, variables: Variables, context: unknown): Result {
    const result = this.#compiledFor(plan, variables)?.query(undefined, context, variables);
    if (result && 'then' in result) return result.then(withStandardErrors);
    // Without data, the variables were refused and nothing has run: graphql-js says why in its own words.
    return result?.data === undefined ? this.interpret(plan, variables, context) : withStandardErrors(result);
  }

  interpret({ document, operation }: OperationPlan, variables: Variables, context: unknown): Result {
    return execute({
      schema: this.#schema,
      document,
      operationName: operation.name?.value,
      variableValues: variables,
      contextValue: context,
      options: { maxCoercionErrors: MOST_VARIABLE_ERRORS },
    }) as Result;
  }

  #compiledFor(plan: OperationPlan, variables: Variables): CompiledQuery | undefined {
    const history = this.#historyOf(plan);
    if (history.runs++ === RUNS_BEFORE_COMPILING) history.fitness = assessFitness(this.#schema, plan);
    const { fitness, defaults } = history;
    if (!fitness) return undefined;
    if (fitness.hasStructuredVariables) {
      const definitions = plan.operation.variableDefinitions ?? [];
      if (getVariableValues(this.#schema, definitions, variables, { maxErrors: 1 }).errors) return undefined;
    }

    const valueOf = (name: string): unknown =>
      Object.hasOwn(variables, name) ? variables[name] : defaults[name];
    if (fitness.neededVariables.some((name) => valueOf(name) == null)) return undefined;
    let key = history.id;
    for (const name of fitness.conditions) key += valueOf(name) === true ? '+' : '-';
    return this.#compiled.get(key) ?? this.#compile(key, plan, history, (name) => valueOf(name) === true);
  }

  #compile(
    key: string,
    plan: OperationPlan,
    history: History,
    isTrue: (variable: string) => boolean,
  ): CompiledQuery | undefined {
    const startedAt = this.#clock.now();
    if (startedAt < this.#restUntil) return undefined;
    const compiled = compileQuery(
      this.#jitSchema,
      applyConditions(plan.document, isTrue),
      plan.operation.name?.value,
    );
    const endedAt = this.#clock.now();
    this.#restUntil = endedAt + (endedAt - startedAt) * REST_FACTOR;

    if (!isCompiledQuery(compiled)) return (history.fitness = undefined);
    this.#compiled.set(key, compiled, {
      size: weightOf(plan.document) + history.fitness!.fieldCount * BYTES_PER_FIELD,
    });
    return compiled;
  }

  #historyOf(plan: OperationPlan): History {
    let history = this.#histories.get(plan);
    if (!history) {
      history = {
        id: String(this.#plansSeen++),
        defaults: variableDefaults(plan.operation),
        runs: 0,
        fitness: undefined,
      };
      this.#histories.set(plan, history);
    }
    return history;
  }
}

/** graphql-jit's errors only look like GraphQLErrors, and Apollo Server trips over the difference. */
function withStandardErrors(result: ExecutionResult): ExecutionResult {
  if (!result.errors) return result;
  const errors = result.errors.map(({ message, path, locations, originalError }) =>
    Object.assign(new GraphQLError(String(message), { path, originalError }), { locations }),
  );
  return { errors, data: result.data };
}
