// What one successful call costs on its way through the policies, beside the same policies in cockatiel.
import * as cockatiel from 'cockatiel';
import { createRuntime } from '../src/core/runtime.ts';
import { createScope, runInScope } from '../src/core/scope.ts';
import { read, upstream, write } from '../src/upstream/public.ts';
import { Upstreams } from '../src/upstream/upstreams.ts';
import { describeMachine, printTable } from './harness/report.ts';

const CALLS = 20_000;
const ROUNDS = 5;

const work = async () => 1;
const service = upstream('service', { operations: { get: read(work), put: write(work) } });
const runtime = createRuntime();
const upstreams = Upstreams.standalone(runtime, service);

const peer = cockatiel.wrap(
  cockatiel.retry(cockatiel.handleAll, { maxAttempts: 2, backoff: new cockatiel.ExponentialBackoff() }),
  cockatiel.circuitBreaker(cockatiel.handleAll, {
    halfOpenAfter: 5_000,
    breaker: new cockatiel.SamplingBreaker({ threshold: 0.5, duration: 10_000 }),
  }),
  cockatiel.bulkhead(30, 1_000),
  cockatiel.timeout(5_000, { strategy: cockatiel.TimeoutStrategy.Aggressive, abortOnReturn: false }),
);

/** CPU time, which other programs on the machine disturb least. The median round is past the warm-up. */
async function microsecondsPerCall(call: () => Promise<unknown>) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const before = process.cpuUsage();
    await runInScope(createScope(runtime), async () => {
      for (let made = 0; made < CALLS; made++) await call();
    });
    const { user, system } = process.cpuUsage(before);
    rounds.push((user + system) / CALLS);
  }
  return rounds.toSorted((a, b) => a - b)[ROUNDS >> 1]!;
}

const rows = [];
for (const [through, call] of Object.entries({
  nothing: work,
  'Breakwater, a read': () => service.get(undefined),
  'Breakwater, a write': () => service.put(undefined),
  cockatiel: () => peer.execute(work),
})) {
  rows.push({ through, 'CPU µs per call': await microsecondsPerCall(call) });
}
await upstreams.close();
console.log(describeMachine());
printTable(rows);
