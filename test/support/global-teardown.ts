import type { PostgresCluster } from './postgres-cluster.ts';

export default async function globalTeardown() {
  await (globalThis as { sharedCluster?: PostgresCluster }).sharedCluster?.destroy();
}
