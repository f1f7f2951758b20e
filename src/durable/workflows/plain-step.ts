import { BreakwaterError } from '../../core/breakwater-error.ts';
import { stepTimeout } from '../option-checks.ts';
import { encodeResultLoosely } from '../storage/stored-value.ts';
import { CallingStep } from './calling-step.ts';
import type { Stage } from './step.ts';
import type { StepOptions, StepScope } from './steps.ts';

interface PlainStepOptions extends StepOptions {
  readonly run: (scope: StepScope) => unknown;
}

/** `run.step`: records what a function gives. */
export class PlainStep extends CallingStep {
  readonly kind = 'step';
  protected readonly timeoutMs: number;
  readonly #work: (scope: StepScope) => unknown;

  constructor(stage: Stage, name: string, options: PlainStepOptions) {
    super(stage, 'run', name);
    this.timeoutMs = stepTimeout(name, options.timeout);
    this.pointOfNoReturn = options.pointOfNoReturn ?? false;
    this.#work = options.run;
  }

  protected async advance(): Promise<undefined> {
    const { returned } = await this.call({ mayWrite: false }, this.#work);
    return this.settle({ status: 'done', value: encodeResultLoosely(returned) });
  }

  protected override decides(error: unknown): error is BreakwaterError {
    return error instanceof BreakwaterError;
  }
}
