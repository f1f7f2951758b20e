import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { stepTimeout } from '../../option-checks.ts';
import { encodeResultLoosely } from '../../storage/stored-value.ts';
import type { StepOptions, StepScope } from '../definitions/step-options.ts';
import type { ExecutionContext } from './step.ts';
import { UpstreamStep } from './upstream-step.ts';

interface PlainStepOptions extends StepOptions {
  readonly run: (scope: StepScope) => unknown;
}

/** `run.step`: records what a function returns, such as a read, a time or a random value. */
export class PlainStep extends UpstreamStep {
  readonly kind = 'step';
  protected readonly timeoutMs: number;
  readonly #work: (scope: StepScope) => unknown;

  constructor(context: ExecutionContext, name: string, options: PlainStepOptions) {
    super(context, 'run', name);
    this.timeoutMs = stepTimeout(name, options.timeout);
    this.pointOfNoReturn = options.pointOfNoReturn ?? false;
    this.#work = options.run;
  }

  protected async advance(): Promise<undefined> {
    const { returned } = await this.runJournaled({ mayWrite: false }, this.#work);
    return this.settle({ status: 'done', value: encodeResultLoosely(returned) });
  }

  protected override isBusinessError(error: unknown): error is BreakwaterError {
    return error instanceof BreakwaterError;
  }
}
