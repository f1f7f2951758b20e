import {
  type DocumentNode,
  type ExecutionResult,
  GraphQLError,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { Clock } from '../../core/clock.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Limiter, type Release } from '../../resilience/limiter.ts';
import { TickBudget } from '../admission/tick-budget.ts';
import { REQUEST_STATE, type RequestContext } from '../request-state.ts';
import type { Limits } from '../limits/limits.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { checkAnswer } from '../limits/value-sizes.ts';
import { badRequest, Refusal } from '../refusal.ts';
import type { KeyStore } from './claim-key.ts';
import type { ErrorPresenter } from './error-presenter.ts';
import { runKeyed } from './keyed-mutation.ts';
import { type OperationPlan, planOperation } from './operation-plan.ts';
import { OperationRunner } from './operation-runner.ts';

export interface ExecutorDependencies {
  readonly schema: GraphQLSchema;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly presenter: ErrorPresenter;
  readonly keys: KeyStore | undefined;
}

export interface ExecutionRequest {
  readonly document: DocumentNode;
  readonly operation: OperationDefinitionNode;
  readonly variables: Variables;
  readonly context: RequestContext;
  /** Set when a plugin has a hook on single fields, which only graphql-js calls. */
  readonly interpreted: boolean;
}

const MUTATION_ON_STREAM =
  'A mutation must be sent as a plain POST: a client that reconnects would send it again, and it could happen twice.';

function needStream(): never {
  throw badRequest(
    'A subscription needs "Accept: text/event-stream", or a WebSocket with the protocol graphql-transport-ws.',
  );
}

/** Runs a validated operation within the limits, and only once for each idempotency key. */
export class Executor {
  readonly runner: OperationRunner;
  readonly #dependencies: ExecutorDependencies;
  readonly #plans = new WeakMap<OperationDefinitionNode, OperationPlan>();
  readonly #running = new Limiter({ maxPerCaller: LIMIT_DEFAULTS.admission.maxPerOperation });
  readonly #tickBudget: TickBudget;

  constructor(dependencies: ExecutorDependencies) {
    this.#dependencies = dependencies;
    this.#tickBudget = new TickBudget(dependencies.clock);
    this.runner = new OperationRunner(dependencies.schema, dependencies.clock);
  }

  async execute({
    document,
    operation,
    variables,
    context,
    interpreted,
  }: ExecutionRequest): Promise<ExecutionResult> {
    const { keys, presenter, limits, clock } = this.#dependencies;
    const state = context[REQUEST_STATE];
    let leave: Release | undefined;
    try {
      const plan = (state.plan = this.#planOf(document, operation));
      plan.checkCost(variables);
      leave = this.#enter(plan);
      for (let delay; (delay = this.#tickBudget.delayFor(plan.fieldNames));) await delay;
      if (plan.kind === 'subscription')
        return await (state.subscribe ?? needStream)(plan, variables, context);
      if (plan.kind === 'mutation' && state.subscribe) throw badRequest(MUTATION_ON_STREAM);
      // The client has been told that the mutation failed, so it must not begin now.
      if (plan.kind === 'mutation' && clock.now() > state.scope.deadline)
        throw new Error('The deadline passed before the mutation began.');
      const run = (): ExecutionResult | Promise<ExecutionResult> =>
        interpreted
          ? this.runner.interpret(plan, variables, context)
          : this.runner.run(plan, variables, context);
      const runAndMeasure = async (): Promise<ExecutionResult> => {
        const result = await run();
        checkAnswer(result.data, limits);
        return result;
      };
      const execute = plan.hasAliases ? runAndMeasure : run;
      const header = plan.kind === 'mutation' && state.scope.headers['idempotency-key'];
      if (typeof header !== 'string') return await execute();
      return await runKeyed(keys, presenter, { header, plan, variables, context, execute });
    } catch (error) {
      const errors = [new GraphQLError((error as Error).message, { originalError: error as Error })];
      // With `data`, the status is 200, and so routers pass the error's code on to their client.
      return error instanceof Refusal ? { errors } : { errors, data: null };
    } finally {
      leave?.();
    }
  }

  /** All operations with the same root fields count as one caller, so that one hanging resolver can't fill the gateway. */
  #enter({ fieldNames }: OperationPlan): Release {
    const holder = { callerId: fieldNames };
    if (this.#running.hasRoomFor(holder)) return this.#running.enter(holder);
    const message = 'Too many requests for the same fields are running; nothing was done.';
    throw new BreakwaterError('OVERLOADED', message, { retryAfterMs: 1000 });
  }

  #planOf(document: DocumentNode, operation: OperationDefinitionNode): OperationPlan {
    const { schema, limits } = this.#dependencies;
    let plan = this.#plans.get(operation);
    if (!plan) {
      if (!schema.getRootType(operation.operation))
        throw badRequest(`This schema has no ${operation.operation} type.`);
      this.#plans.set(operation, (plan = planOperation(schema, document, operation, limits)));
    }
    return plan;
  }
}
