import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Agent } from 'node:http';
import { refuseMisplacedCall } from '../core/network-guard.ts';
import { patch, type Restore, sharedPatches } from '../core/patch.ts';
import { currentScope } from '../core/scope.ts';

/**
 * Makes fetch, node:http and undici throw before sending, when used in a unit of work or a workflow's body. Returns a
 * function that removes the guard.
 */
export const guardStrayCalls: () => Restore = sharedPatches(() => [
  guardFetch(),
  guardAgents(),
  guardUndici(),
]);

function guardFetch(): Restore {
  return patch(globalThis, 'fetch', (original) => async (...call) => {
    refuseMisplacedCall(currentScope(), 'fetch()');
    return original(...call);
  });
}

/**
 * Patches `Agent`, because every node:http and node:https request passes through it, however `request` was imported.
 */
function guardAgents(): Restore {
  return patch(
    Agent.prototype as Agent & { addRequest: (...call: unknown[]) => void },
    'addRequest',
    (original) =>
      function (this: Agent, ...call: unknown[]): void {
        refuseMisplacedCall(currentScope(), 'An HTTP request');
        original.apply(this, call);
      },
  );
}

/**
 * Guards direct uses of undici, and a fetch that a library saved before we patched it. A subscriber can't throw to the
 * caller, but undici aborts a request that has an `error` before it writes a byte.
 */
function guardUndici(): Restore {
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
