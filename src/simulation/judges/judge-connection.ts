import { describeRealCall } from '../../app/testing/test-upstreams.ts';
import { currentScope } from '../../core/scope.ts';
import type { Destination } from '../../sandbox/intercept-connections.ts';
import type { Call } from '../faults/upstream-faults.ts';
import type { Failure } from '../history.ts';

/**
 * Judges a connection that the calling code is about to open. `known` names the simulated server at its destination, if
 * there is one. `call` is the upstream call that it belongs to, and `runName` the stored run.
 */
export function judgeConnection(
  destination: Destination,
  known: string | undefined,
  call: Call | undefined,
  runName: string | undefined,
): Failure | undefined {
  const scope = currentScope();
  const target = known ?? `${destination.host}:${destination.port}`;
  // A keyed request has a journal too, but only a request has an answer.
  if (scope?.journal && !scope.answered && !call) {
    const message =
      `A step${runName ? ` of '${runName}'` : ''} makes a network request to ${target} outside any upstream, so the journal ` +
      'knows nothing of it, and a repeat of the step would send it again. It was not sent.\n' +
      'Make it an operation of an upstream, and call a write in run.call().';
    return { kind: 'stray request', message };
  }
  if (known) return undefined;
  const message = call
    ? describeRealCall(call, destination)
    : `Some code tried to reach ${target}, and nothing was sent. A simulation can reach only the application and its stand-ins.`;
  return { kind: 'real service', message };
}
