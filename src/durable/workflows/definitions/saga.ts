import { UsageError } from '../../../core/usage-error.ts';
import { milliseconds } from '../../../core/values/duration.ts';
import type { Db } from '../../../database/db.ts';
import type { ErasedRun } from '../../erasure/leftovers.ts';
import { Definition } from '../../definition.ts';
import { stepTimeout } from '../../option-checks.ts';
import type { UndoDescription, Wording } from './description.ts';
import { sagaBody, stateOf } from './saga-body.ts';
import type {
  CallOptions,
  FinishedCall,
  Merged,
  SagaDescription,
  SagaFailure,
  SagaStep,
  TransactionOptions,
} from './saga-step.ts';
import {
  type OptionsWithSchema,
  type RunIdentity,
  type StartOptions,
  Workflow,
  type WorkflowOptions,
} from './workflow.ts';

/** `Early` is the state after the first step, which is all that is certain until the saga is done. */
export type SagaResult<Early, State> = RunIdentity &
  (
    | { readonly status: 'done'; readonly state: State }
    | { readonly status: 'undone'; readonly state: Early & Partial<State>; readonly failure: SagaFailure }
    | { readonly status: 'pending'; readonly state: Early & Partial<State> }
  );

export class Saga<
  Input extends object = object,
  State = object,
  Calls = object,
  Early = object,
> extends Definition {
  readonly steps: readonly SagaStep[];
  /** The workflow that runs this saga. */
  readonly workflow: Workflow;
  readonly #options: WorkflowOptions;
  readonly #descriptions: readonly SagaDescription[];

  constructor(
    name: string,
    options: WorkflowOptions,
    steps: readonly SagaStep[],
    descriptions: readonly SagaDescription[] = [],
  ) {
    super(name);
    this.steps = steps;
    this.workflow = Object.assign(new Workflow(name, sagaBody(steps, descriptions), options), { stateOf });
    this.#options = options;
    this.#descriptions = descriptions;
  }

  /** Adds a step in our own database. */
  transaction<Added>(
    name: string,
    options: TransactionOptions<State, Calls, Added>,
  ): Saga<Input, State & Merged<Added>, Calls, [Early] extends [never] ? State & Merged<Added> : Early> {
    return this.#followedBy({ ...options, name, kind: 'transaction' } as SagaStep);
  }

  /** Adds a step that writes to an upstream. */
  call<Name extends string, Value>(
    name: Name,
    options: CallOptions<State, Calls, Value>,
  ): Saga<Input, State, Calls & Record<Name, FinishedCall<Value>>, [Early] extends [never] ? State : Early> {
    for (const option of ['confirmAfter', 'giveUpAfter'] as const)
      milliseconds(options[option] ?? 0, `The ${option} of step '${name}'`);
    return this.#followedBy({ ...options, name, kind: 'call' } as SagaStep);
  }

  /**
   * Sets the line that operators read from the next step on, or else once the saga is done. See `WorkflowRun.describe`.
   * Its functions get the state as it is at this place.
   */
  describe(
    line: Wording<[state: Readonly<State>]>,
    ifUndone?: UndoDescription<[state: Readonly<State>, failure: SagaFailure]>,
  ): Saga<Input, State, Calls, Early> {
    const description = { place: this.steps.length, line, ifUndone };
    return new Saga(this.name, this.#options, this.steps, [...this.#descriptions, description]);
  }

  /**
   * Commits the saga, with its first step if that is a transaction, and runs the rest until it ends or must wait.
   * Only that first commit can make this throw: from then on the saga is finished or undone, whatever happens.
   */
  async start(db: Db, input: Input, options?: StartOptions): Promise<SagaResult<Early, State>> {
    const answer = await this.workflow.start(db, input as never, options);
    if (answer.erased) return answer as RunIdentity as SagaResult<Early, State>;
    const { result: _, ...withoutResult } = answer;
    return withoutResult as SagaResult<Early, State>;
  }

  /** Removes an ended run's data for good, as a workflow's `erase` does. */
  erase(db: Db, id: string): Promise<ErasedRun | null> {
    return this.workflow.erase(db, id);
  }

  #followedBy<NextState, NextCalls, NextEarly>(step: SagaStep): Saga<Input, NextState, NextCalls, NextEarly> {
    const { name, timeout } = step;
    if (name === '' || this.steps.some((earlier) => earlier.name === name))
      throw new UsageError(`Each step of saga '${this.name}' needs a name of its own, unlike '${name}'.`);
    stepTimeout(name, timeout);
    return new Saga(this.name, this.#options, [...this.steps, step], this.#descriptions);
  }
}

/** The short form of a workflow whose steps are a straight line, and share one state. */
export function saga<Given extends object, Input extends object>(
  name: string,
  options: OptionsWithSchema<Given, Input>,
): Saga<Given, Input, object, never>;
export function saga<Input extends object>(
  name: string,
  options?: WorkflowOptions<Input>,
): Saga<Input, Input, object, never>;
export function saga(name: string, options: WorkflowOptions = {}): Saga<object, object, object, never> {
  return new Saga(name, options, []);
}
