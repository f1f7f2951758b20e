import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Agent } from 'node:http';
import { refuseMisplacedCall } from '../core/network-guard.ts';
import { currentScope } from '../core/scope.ts';

// The patches apply to the whole process, so they are counted across all applications in it.
let applications = 0;
let restore: readonly (() => void)[] = [];

/**
 * Makes fetch, node:http and undici throw before sending, when used in a unit of work or a workflow's body. Returns a
 * function that removes the guard.
 */
export function guardStrayCalls(): () => void {
  if (applications++ === 0) restore = [guardFetch(), guardAgents(), guardUndici()];
  let installed = true;
  return () => {
    if (installed && --applications === 0) for (const undo of restore) undo();
    installed = false;
  };
}

function guardFetch(): () => void {
  const original = globalThis.fetch;
  const guarded: typeof fetch = async (...call) => {
    refuseMisplacedCall(currentScope(), 'fetch()');
    return original(...call);
  };
  globalThis.fetch = guarded;
  return () => {
    if (globalThis.fetch === guarded) globalThis.fetch = original;
  };
}

/**
 * Patches `Agent`, because every node:http and node:https request passes through it, however `request` was imported.
 */
function guardAgents(): () => void {
  const prototype = Agent.prototype as Agent & { addRequest: (...call: unknown[]) => void };
  const original = prototype.addRequest;
  function guarded(this: Agent, ...call: unknown[]): void {
    refuseMisplacedCall(currentScope(), 'An HTTP request');
    original.apply(this, call);
  }
  prototype.addRequest = guarded;
  return () => {
    if (prototype.addRequest === guarded) prototype.addRequest = original;
  };
}

/**
 * Guards direct uses of undici, and a fetch that a library saved before we patched it. A subscriber can't throw to the
 * caller, but undici aborts a request that has an `error` before it writes a byte.
 */
function guardUndici(): () => void {
  const onCreate = (message: unknown): void => {
    try {
      refuseMisplacedCall(currentScope(), 'An HTTP request');
    } catch (error) {
      (message as { request: { error?: unknown } }).request.error = error;
    }
  };
  subscribe('undici:request:create', onCreate);
  return () => void unsubscribe('undici:request:create', onCreate);
}
