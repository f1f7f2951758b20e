import { type Duration, milliseconds } from '../../core/duration.ts';
import { refuseInsideTransaction } from '../../core/network-guard.ts';
import { requireScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import { positiveInteger, timeLimit } from '../option-checks.ts';
import { Workflow } from '../workflow.ts';
import type {
  CallOptions,
  FinishedCall,
  Merged,
  SagaFailure,
  SagaStep,
  TransactionOptions,
} from './saga-step.ts';

export interface SagaOptions {
  /** Raise it when steps are added, removed, renamed or reordered, or the state changes shape. Default 1. */
  readonly version?: number;
  /** How long `start` waits before it answers 'pending'. Default 10 s. */
  readonly wait?: Duration;
}

/** `Early` is the state after the first step, which is all that is certain until the saga is done. */
export type SagaResult<Early, State> = { readonly id: string } & (
  | { readonly status: 'done'; readonly state: State }
  | { readonly status: 'undone'; readonly state: Early & Partial<State>; readonly failure: SagaFailure }
  | { readonly status: 'pending'; readonly state: Early & Partial<State> }
);

export interface SagaStarter {
  start(saga: Saga, db: Db, input: object): Promise<SagaResult<object, object>>;
}

export class Saga<
  Input extends object = object,
  State = object,
  Calls = object,
  Early = object,
> extends Workflow {
  readonly version: number;
  readonly waitMs: number;
  readonly steps: readonly SagaStep[];

  constructor(name: string, { version = 1, wait = '10s' }: SagaOptions, steps: readonly SagaStep[]) {
    super(name);
    this.version = positiveInteger(version, `The version of saga '${name}'`);
    this.waitMs = milliseconds(wait, `The wait of saga '${name}'`);
    this.steps = steps;
  }

  /** Adds a step in our own database. */
  transaction<Added>(
    name: string,
    options: TransactionOptions<State, Calls, Added>,
  ): Saga<Input, State & Merged<Added>, Calls, [Early] extends [never] ? State & Merged<Added> : Early> {
    return this.#followedBy({
      ...options,
      ...this.#named(name, options.timeout),
      kind: 'transaction',
    } as SagaStep);
  }

  /** Adds a step that writes to an upstream. */
  call<Name extends string, Value>(
    name: Name,
    options: CallOptions<State, Calls, Value>,
  ): Saga<Input, State, Calls & Record<Name, FinishedCall<Value>>, [Early] extends [never] ? State : Early> {
    return this.#followedBy({
      ...options,
      ...this.#named(name, options.timeout),
      kind: 'call',
      confirmAfterMs: milliseconds(options.confirmAfter ?? '1s', `The confirmAfter of step '${name}'`),
      giveUpAfterMs: milliseconds(options.giveUpAfter ?? '10s', `The giveUpAfter of step '${name}'`),
    } as SagaStep);
  }

  /**
   * Commits the saga, with its first step if that is a transaction, and runs the rest until it ends or must wait.
   * Only that first commit can make this throw: from then on the saga is finished or undone, whatever happens.
   */
  async start(db: Db, input: Input): Promise<SagaResult<Early, State>> {
    const scope = requireScope(`Starting the saga '${this.name}'`);
    refuseInsideTransaction(scope, `The saga '${this.name}'`);
    const starter = scope.runtime.services.resolve<SagaStarter>(this, `The saga '${this.name}'`);
    return (await starter.start(this as unknown as Saga, db, input)) as SagaResult<Early, State>;
  }

  #named(name: string, timeout: Duration = '2m'): { name: string; timeoutMs: number } {
    if (name === '' || this.steps.some((step) => step.name === name)) {
      throw new UsageError(`Each step of saga '${this.name}' needs a name of its own, unlike '${name}'.`);
    }
    return { name, timeoutMs: timeLimit(timeout, `The timeout of step '${name}'`) };
  }

  #followedBy<NextState, NextCalls, NextEarly>(step: SagaStep): Saga<Input, NextState, NextCalls, NextEarly> {
    return new Saga(this.name, { version: this.version, wait: this.waitMs }, [...this.steps, step]);
  }
}

/** Steps that all happen, or else are undone in reverse order, across crashes and outages. */
export function saga<Input extends object>(
  name: string,
  options: SagaOptions = {},
): Saga<Input, Input, object, never> {
  return new Saga(name, options, []);
}
