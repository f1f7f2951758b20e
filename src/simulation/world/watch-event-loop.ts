// Node tells an async hook of every timer, immediate and file operation, however its function was imported. Replacing
// `setTimeout` would miss node:timers/promises under jest. The private fields that this file uses are listed in
// docs/internals/private-apis.md.
import { createHook } from 'node:async_hooks';
import type { Restore } from '../../core/patch.ts';
import { currentScope } from '../../core/scope.ts';
import { isStopped } from './stopped-runtimes.ts';
import { isUntracked, trackingWorld, type World } from './world.ts';

const NEVER_MS = 2 ** 31 - 1;
const FILE_OPERATION = /^(FSREQCALLBACK|FSREQPROMISE|FILEHANDLECLOSEREQ)$/;

interface Timeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  readonly _destroyed: boolean;
}

/** What to call once the callback with each async id has run. */
const awaited = new Map<number, () => void>();
let adoptsAll = false;

export function watchEventLoop(): Restore {
  const options = {
    trackPromises: false,
    init(id: number, type: string, _trigger: number, resource: object): void {
      if (type === 'PROMISE' || type === 'TickObject' || type === 'Microtask') return;
      // PostgreSQL's timeouts would otherwise fire by the real clock, and so only on a slow machine.
      if (type === 'Timeout' && isUntracked())
        queueMicrotask(() => (resource as Timeout).hasRef() && clearTimeout(resource as Timeout));
      const world = trackingWorld();
      if (!world) return;
      if (type === 'Immediate') world.noteImmediate();
      else if (type === 'Timeout') takeOver(world, id, resource as Timeout);
      else if (FILE_OPERATION.test(type)) awaitCallback(world, id, () => true);
      // A job of node:crypto that has no callback has been done on this thread.
      else if (type.endsWith('REQUEST')) awaitCallback(world, id, () => 'ondone' in resource);
    },
    after(id: number): void {
      awaited.get(id)?.();
    },
  };
  const hook = createHook(options).enable();
  return () => void hook.disable();
}

/** Makes the timers that `work` sets follow virtual time, even those that wouldn't keep the process alive. */
export function adoptTimers<T>(work: () => T): T {
  adoptsAll = true;
  try {
    return work();
  } finally {
    adoptsAll = false;
  }
}

/**
 * Keeps a timer from firing by itself, and fires it at its virtual time. A timer that is unreferenced, such as that of
 * a cache, goes back to real time, because it may be shared with the rest of the process. An interval never fires.
 */
function takeOver(world: World, id: number, timer: Timeout): void {
  const ms = timer._idleTimeout;
  const isAdopted = adoptsAll;
  const runtime = currentScope()?.runtime;
  const clear = (): void => clearTimeout(timer);
  timer._idleTimeout = NEVER_MS;
  const restart = (realMs: number): void => void Object.assign(timer, { _idleTimeout: realMs }).refresh();
  // Whether it is unreferenced is known only once its creator has gone on.
  queueMicrotask(() => {
    if (timer._destroyed) return;
    if (timer._repeat === null && !timer.hasRef() && !isAdopted) return restart(ms);
    if (world.hasEnded) return clear();
    world.cleanUps.add(clear);
    if (timer._repeat !== null) return;
    world.after(ms, () => {
      if (timer._destroyed || isStopped(runtime)) return;
      timer.ref();
      restart(1);
      awaitCallback(world, id, () => !timer._destroyed);
    });
  });
}

function awaitCallback(world: World, id: number, isPending: () => boolean): void {
  const { promise, resolve } = world.untracked(() => Promise.withResolvers<void>());
  awaited.set(id, resolve);
  queueMicrotask(() => isPending() || resolve());
  void world.real(() => promise.then(() => awaited.delete(id)));
}
