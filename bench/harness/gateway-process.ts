import { fork } from 'node:child_process';
import { once } from 'node:events';
import { tuneMemory } from '../../src/cli/process/tune-memory.ts';
import { treeFixture } from '../../test/gateway/support/hostile-requests.ts';
import { serve } from '../../test/gateway/support/serve.ts';

/** A gateway alone in a process with a 512 MB heap, tuned as `breakwater start` is, in production mode. */
export async function startGatewayProcess() {
  const execArgv = [...process.execArgv, '--max-old-space-size=512', '--max-semi-space-size=32'];
  const child = fork(import.meta.filename, { execArgv });
  const [port] = await once(child, 'message');
  return {
    port: port as number,
    async usage(): Promise<{ cpuMs: number; rssMb: number }> {
      child.send('usage');
      return (await once(child, 'message'))[0];
    },
    stop: () => child.disconnect(),
  };
}

function spin(_: unknown, { ms }: { ms: number }) {
  const until = performance.now() + ms;
  while (performance.now() < until);
  return true;
}

if (import.meta.main) {
  tuneMemory();
  const gateway = await serve({
    sdl: `${treeFixture.sdl} type Query { spin(ms: Float!): Boolean @public }`,
    resolvers: { Query: { ...treeFixture.resolvers.Query, spin } },
    env: { NODE_ENV: 'production' },
  });
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send!({ cpuMs: (user + system) / 1000, rssMb: Math.round(process.memoryUsage.rss() / 2 ** 20) });
  });
  process.on('disconnect', () => process.exit());
  process.send!(gateway.port);
}
