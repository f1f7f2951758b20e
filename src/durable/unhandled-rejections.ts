// Code that nobody awaits, as in `forEach(async …)`, can fail without the function that began it ever hearing of that.
// Only Node knows of such a failure, and only the owner of the process may listen for it. It passes each one on to the
// workflow's body or the attempt in which it arose, which then doesn't end as done.
import { currentScope } from '../core/scope.ts';

const byJournal = new WeakMap<object, UnhandledRejections>();
const byPromise = new WeakMap<object, UnhandledRejections>();
let isListening = false;

/** `onOther` gets the rejections that belong to no run. */
export function listenForRejections(onOther: (error: unknown) => void): void {
  isListening = true;
  process.on('unhandledRejection', (error, promise) => {
    const owner = byJournal.get(currentScope()?.journal ?? {});
    if (!owner) return onOther(error);
    byPromise.set(promise, owner);
    owner.errors.set(promise, error);
  });
  // Code may await a failed promise later, which is no mistake.
  process.on('rejectionHandled', (promise) => byPromise.get(promise)?.errors.delete(promise));
}

/** Whether a rejection can be left unhandled without ending the process. */
export function hearsRejections(): boolean {
  return isListening;
}

/** Node reports rejections only once all code that was waiting for promises has run. */
export async function rejectionsReported(): Promise<void> {
  if (isListening) await new Promise(setImmediate);
}

/** The rejections in the scopes that have one journal, for as long as nothing has handled them. */
export class UnhandledRejections {
  readonly errors = new Map<Promise<unknown>, unknown>();
  readonly #journal: object;

  constructor(journal: object) {
    this.#journal = journal;
    byJournal.set(journal, this);
  }

  /** Later ones belong to no run. */
  close(): void {
    byJournal.delete(this.#journal);
  }
}
