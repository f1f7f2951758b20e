// Finds unhandled rejections without a listener on the process, which inside another service is not ours to add. A
// watched promise gets a handler at once, so Node never reports it, and notes whether any other code handles it.
import { promiseHooks } from 'node:v8';
import { drained } from '../core/drained.ts';

/** The reasons of the promises that were rejected, for as long as nothing has handled them. */
export type Rejections = Map<Promise<unknown>, unknown>;

interface Watch {
  readonly rejections: Rejections;
  /** True for a promise that `then` or `await` has made. */
  readonly isDerived: boolean;
  isHandled: boolean;
}

const watches = new WeakMap<object, Watch>();
let isAttaching = false;

/** JavaScript reads a promise's `constructor` wherever it adds a handler: in `then`, `await` and `Promise.all`. */
const WATCHED = Object.create(Promise.prototype, {
  constructor: {
    get(this: Promise<unknown>) {
      markHandled(this);
      return Promise;
    },
  },
}) as object;

function markHandled(promise: Promise<unknown>): void {
  const watch = watches.get(promise);
  if (!watch) return;
  watch.isHandled = true;
  watch.rejections.delete(promise);
}

export function watchPromise(promise: Promise<unknown>, rejections: Rejections, isDerived = false): void {
  if (Object.getPrototypeOf(promise) !== Promise.prototype) return;
  const watch = { rejections, isDerived, isHandled: false };
  isAttaching = true;
  promise.catch((reason: unknown) => watch.isHandled || rejections.set(promise, reason));
  isAttaching = false;
  watches.set(promise, watch);
  Object.setPrototypeOf(promise, WATCHED);
}

/**
 * Returns a function that watches each new promise for which `rejectionsHere` gives a map. It stops once all code that
 * is only waiting for promises has run, so the rest of the process doesn't pay for V8's hook.
 */
export function promiseWatcher(rejectionsHere: () => Rejections | undefined): () => void {
  let users = 0;
  let stop: () => void;
  const onInit = (promise: Promise<unknown>, parent: Promise<unknown> | undefined): void => {
    const rejections = isAttaching ? undefined : rejectionsHere();
    if (!rejections) return;
    // `await` wraps another library's thenable in a derived promise, and handles that without reading `constructor`.
    if (parent && watches.get(parent)?.isDerived) markHandled(parent);
    watchPromise(promise, rejections, parent !== undefined);
  };
  return () => {
    if (users++ === 0) stop = promiseHooks.onInit(onInit) as () => void;
    void drained().then(() => --users === 0 && stop());
  };
}
