// Code that nobody awaits, as in `forEach(async …)`, can fail without the function that began it ever hearing of that.
// Such a failure is passed on to the workflow's body or the attempt in which it arose, which then doesn't end as done.
// The command owns its process, and listens for them. Elsewhere the promises of a workflow's body are watched.
import { currentScope } from '../core/scope.ts';
import type { WriteJournal } from '../core/write-journal.ts';
import { promiseWatcher, type Rejections, watchPromise } from './watch-promises.ts';

// A journal holds its rejections itself. As the value of a WeakMap, they would keep their run alive until a full collection.
const REJECTIONS = Symbol('rejections');
type Owner = WriteJournal & { [REJECTIONS]?: UnhandledRejections | undefined };

const rejectionsHere = (): UnhandledRejections | undefined =>
  (currentScope()?.journal as Owner | undefined)?.[REJECTIONS];

const byPromise = new WeakMap<object, UnhandledRejections>();
let isListening = false;

const bodyRejections = new WeakMap<object, Rejections>();
const watchNewPromises = promiseWatcher(() => bodyRejections.get(currentScope()?.journal ?? {}));

/** `onOther` gets the rejections that belong to no run. */
export function listenForRejections(onOther: (error: unknown) => void): void {
  isListening = true;
  process.on('unhandledRejection', (error, promise) => {
    const owner = rejectionsHere();
    if (!owner) return onOther(error);
    byPromise.set(promise, owner);
    owner.errors.set(promise, error);
  });
  // Code may await a failed promise later, which is no mistake.
  process.on('rejectionHandled', (promise) => byPromise.get(promise)?.errors.delete(promise));
}

/** Node reports rejections only once all code that was waiting for promises has run. */
export async function rejectionsReported(): Promise<void> {
  await new Promise(setImmediate);
}

/** The rejections in the scopes that have one journal, for as long as nothing has handled them. */
export class UnhandledRejections {
  readonly errors: Rejections = new Map();
  readonly #journal: Owner;

  constructor(journal: Owner) {
    this.#journal = journal;
    journal[REJECTIONS] = this;
  }

  /** Call this before a workflow's body runs on. A body awaits only steps, so it runs until it next waits for one. */
  watchBody(): void {
    if (isListening) return;
    bodyRejections.set(this.#journal, this.errors);
    watchNewPromises();
  }

  /** Covers a step that the body asks for after it has awaited something else, such as a timer. */
  watchStep(result: Promise<unknown>): void {
    if (!isListening) watchPromise(result, this.errors);
  }

  /** Later ones belong to no run. */
  close(): void {
    this.#journal[REJECTIONS] = undefined;
  }
}
