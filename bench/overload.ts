// Finds the peak rate, then offers three times as much on a schedule that doesn't wait for answers.
import { once } from 'node:events';
import { get } from 'node:http';
import { connect, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { startGatewayProcess } from './harness/gateway-process.ts';

const SECONDS = Number(process.argv[2] ?? 10);
const QUERIES = process.argv[3]
  ? [process.argv[3]]
  : ['{ spin(ms: 1) }', '{ spin(ms: 0.2) }', '{ __typename }'];
const MAX_CONNECTIONS = 5_000;
const TARGET = 0.8;

const gateway = await startGatewayProcess();

/** Bare sockets, because the load must cost this process far less than it costs the server. */
function clientFor(query: string) {
  const body = JSON.stringify({ query });
  const request = `POST /graphql HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const sockets = new Set<Socket>();
  const idle: Socket[] = [];
  const tally = { waits: [] as number[], shed: 0, other: 0 };

  function open() {
    const socket = connect(gateway.port, '127.0.0.1').on('error', () => (tally.other += 1));
    sockets.add(socket);
    return socket;
  }
  return {
    tally,
    send(then?: () => void) {
      const socket = idle.pop() ?? (sockets.size < MAX_CONNECTIONS ? open() : undefined);
      const sentAt = performance.now();
      socket?.write(request);
      socket?.once('data', (answer: Buffer) => {
        if (answer.includes('{"data":')) tally.waits.push(performance.now() - sentAt);
        else if (answer.includes('retry-after')) tally.shed += 1;
        else tally.other += 1;
        idle.push(socket);
        then?.();
      });
    },
    /** Counts only after a warm-up, in which an overload uses up the allowance for bursts. */
    async measure() {
      await setTimeout(SECONDS * 500);
      const before = await gateway.usage();
      Object.assign(tally, { waits: [], shed: 0 });
      await setTimeout(SECONDS * 1000);
      for (const socket of sockets) socket.destroy();
      const cpuMs = (await gateway.usage()).cpuMs - before.cpuMs;
      return { rate: tally.waits.length / SECONDS, perCpuMs: tally.waits.length / cpuMs };
    },
  };
}

async function slowestHealthCheck(goOn: () => boolean) {
  let slowest = 0;
  for (; goOn(); await setTimeout(200)) {
    const startedAt = performance.now();
    const [response] = await once(
      get(`http://127.0.0.1:${gateway.port}/healthz`, { agent: false }),
      'response',
    );
    response.resume();
    slowest = Math.max(slowest, performance.now() - startedAt);
  }
  return Math.round(slowest);
}

const rows = [];
for (const query of QUERIES) {
  const steady = clientFor(query);
  const again = () => steady.send(again);
  for (let i = 0; i < 64; i++) again();
  const peak = await steady.measure();

  const flood = clientFor(query);
  const startedAt = performance.now();
  let offered = 0;
  let flooding = true;
  const schedule = setInterval(() => {
    for (; offered < ((performance.now() - startedAt) / 1000) * peak.rate * 3; offered++) flood.send();
  }, 2);
  const health = slowestHealthCheck(() => flooding);
  const good = await flood.measure();
  clearInterval(schedule);
  flooding = false;

  const { waits, shed, other } = flood.tally;
  rows.push({
    query,
    'peak /s': Math.round(peak.rate),
    'good /s': Math.round(good.rate),
    kept: `${Math.round((good.rate / peak.rate) * 100)}%`,
    // Steadier than the rate where other programs share the machine.
    'kept, by CPU time': `${Math.round((good.perCpuMs / peak.perCpuMs) * 100)}%`,
    '503 /s': Math.round(shed / SECONDS),
    failed: other,
    'p99 ms': Math.round(waits.sort((a, b) => a - b)[Math.floor(waits.length * 0.99)] ?? NaN),
    'slowest /healthz ms': await health,
    'RSS MB': (await gateway.usage()).rssMb,
  });
  if (good.rate < peak.rate * TARGET) process.exitCode = 1;
}
console.table(rows);
gateway.stop();
