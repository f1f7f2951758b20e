import { type Actor, APPLICATION } from '../../../core/actor.ts';
import { StepFailure } from '../../storage/stored-error.ts';
import { decode } from '../../storage/stored-value.ts';
import type { Failure } from '../definitions/step-options.ts';
import type { Workflow } from '../definitions/workflow.ts';
import { type Pause, type ExecutionContext, Step } from './step.ts';

/** `run.child`: starts a run of another workflow, and waits for it to end. */
export class ChildStep extends Step {
  readonly kind = 'child';
  readonly #workflow: Workflow;
  readonly #input: unknown;

  constructor(context: ExecutionContext, name: string, workflow: Workflow, input: unknown) {
    super(context, 'run', name);
    this.#workflow = workflow;
    this.#input = input;
  }

  /** A child is started even if the body returns without waiting for it. */
  override get outlivesBody(): boolean {
    return this.entry?.awaits === undefined;
  }

  /** Unlike other steps, a child is also undone while it is still running. */
  override undoStep({ by = APPLICATION }: Failure): Step | undefined {
    const id = this.entry?.awaits;
    return id === undefined ? undefined : new ChildUndo(this.context, this.name, id, by);
  }

  protected async advance(): Promise<Pause | undefined> {
    const { children, childStarts } = this.context;
    const id = this.entry?.awaits;
    if (id === undefined) {
      const started = await childStarts.start({
        entryName: this.entryName,
        workflow: this.#workflow,
        input: this.#input,
        entryFor: (awaits) => this.entryWith({ awaits }),
      });
      return { kind: 'child', id: started };
    }
    const { status, result } = await children.find(id);
    if (status === 'pending') return { kind: 'child', id };
    if (status === 'done') return this.settle({ status, value: result! });
    const { reason, by } = decode<Failure>(result!);
    if (by) this.update({ actor: by });
    return this.fail(new StepFailure(this.name, reason));
  }
}

class ChildUndo extends Step {
  readonly kind = 'child';
  readonly #id: string;
  readonly #by: Actor;

  constructor(context: ExecutionContext, name: string, id: string, by: Actor) {
    super(context, 'undo', name);
    this.#id = id;
    this.#by = by;
  }

  protected async advance(): Promise<Pause | undefined> {
    const { journal, children } = this.context;
    await journal.save();
    const { status, cancelled, facts } = await children.find(this.#id);
    if (status === 'undone') return this.succeed(undefined);
    if (status === 'done' && facts.irreversible)
      return {
        kind: 'park',
        problem: 'The child has passed its point of no return, and must be reversed by hand.',
      };
    if (status === 'done' || !cancelled) await children.undo(this.#id, this.#by);
    return { kind: 'child', id: this.#id };
  }
}
