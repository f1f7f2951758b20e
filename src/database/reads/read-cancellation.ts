import type { Cancellation } from '../../core/cancellation.ts';
import type { Scope } from '../../core/scope.ts';

/**
 * Gives the cancellation that ends a waiting read when its client leaves. Reads inside a unit of work have none, and
 * nor do those that start after the client has left, as they may be cleaning up.
 */
export function readCancellation(scope: Scope | undefined): Cancellation | undefined {
  return scope && !scope.transaction && !scope.cancellation.reason ? scope.cancellation : undefined;
}
