import type { ExecutionResult, FormattedExecutionResult } from 'graphql';
import type { Cancellation } from '../../core/cancellation.ts';
import { runInScope, type Scope } from '../../core/scope.ts';
import type { OperationPlan } from '../execution/operation-plan.ts';
import { DEADLINE_GRACE_MS } from '../http/graphql-endpoint.ts';
import { checkAnswer } from '../limits/value-sizes.ts';
import { noRoomForResponse } from '../refusal.ts';
import { andThen, type MaybePromise } from './maybe-promise.ts';
import type { SharedExecution, SharedResult } from './sharing/shared-executions.ts';
import type { StreamDependencies } from './stream-dependencies.ts';

/** Encodes and sends the results of one subscription's events, within the limits on their time and size. */
export class EventSender {
  readonly #dependencies: StreamDependencies;
  readonly #plan: OperationPlan;
  readonly #send: (json: Buffer) => void;
  #runningEvent: Cancellation | undefined;

  constructor(dependencies: StreamDependencies, plan: OperationPlan, send: (json: Buffer) => void) {
    this.#dependencies = dependencies;
    this.#plan = plan;
    this.#send = send;
  }

  /** Settles `execution` with the result, if other subscribers may have it. */
  sendResult(
    result: MaybePromise<ExecutionResult>,
    scope: Scope,
    execution?: SharedExecution,
  ): MaybePromise<void> {
    return andThen(result instanceof Promise ? this.#withinDeadline(result, scope) : result, (settled) =>
      andThen(this.#dependencies.responseBuffer.roomFor(settled.data, scope), (hasRoom) => {
        const shown = this.#present(hasRoom ? settled : failed(noRoomForResponse(false)), scope);
        // A value's `toJSON` may still use the context, so the result is offered only once it is encoded.
        const json = this.#dependencies.encoder.encode(shown);
        // An error may name its request, and is logged for it.
        if (!shown.errors) execution?.settle({ data: shown.data, json });
        this.#sendBytes(json, scope, shown.errors?.[0]?.extensions?.code as string | undefined);
      }),
    );
  }

  sendShared({ data, json }: SharedResult, scope: Scope): MaybePromise<void> {
    const room = this.#dependencies.responseBuffer.roomFor(data, scope);
    if (room === true) return this.#sendBytes(json, scope);
    return room.then((hasRoom) =>
      hasRoom
        ? this.#sendBytes(json, scope)
        : runInScope(scope, () => this.sendResult(failed(noRoomForResponse(false)), scope)),
    );
  }

  cancel(reason: Error): void {
    this.#runningEvent?.cancel(reason);
  }

  #sendBytes(json: Buffer, { id: requestId, deadline }: Scope, code?: string): void {
    const { runtime, limits } = this.#dependencies;
    const durationMs = runtime.clock.now() - (deadline - limits.deadlineMs);
    runtime.events.emit('subscription.event', {
      requestId,
      field: this.#plan.label,
      code,
      durationMs,
    });
    this.#send(json);
  }

  #withinDeadline(
    result: Promise<ExecutionResult>,
    { cancellation, deadline }: Scope,
  ): Promise<ExecutionResult> {
    const { runtime, limits } = this.#dependencies;
    this.#runningEvent = cancellation;
    return new Promise((resolve, reject) => {
      const stopTimer = runtime.clock.after(deadline - runtime.clock.now() + DEADLINE_GRACE_MS, () => {
        const error = new Error(`The event had no answer after ${limits.deadlineMs} ms.`);
        resolve(failed(error));
        cancellation.cancel(error);
      });
      cancellation.onCancel((reason) => {
        stopTimer();
        resolve(failed(reason));
      });
      void result.then(resolve, reject).then(() => {
        stopTimer();
        if (this.#runningEvent === cancellation) this.#runningEvent = undefined;
      });
    });
  }

  #present(result: ExecutionResult, { notices }: Scope): FormattedExecutionResult {
    const { data, errors } = this.#plan.hasAliases ? this.#withinSizeLimit(result) : result;
    return {
      errors: errors?.map((error) => this.#dependencies.presenter.present(error)),
      data,
      extensions: notices.length > 0 ? { notices } : undefined,
    };
  }

  #withinSizeLimit(result: ExecutionResult): ExecutionResult {
    try {
      checkAnswer(result.data, this.#dependencies.limits);
      return result;
    } catch (error) {
      return failed(error);
    }
  }
}

function failed(error: unknown): ExecutionResult {
  return { errors: [error as never], data: null };
}
