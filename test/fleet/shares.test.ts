import { expect, test } from '@jest/globals';
import { openFleet } from '../../src/fleet/open-fleet.ts';
import { read, upstream } from '../../src/upstream/public.ts';
import { usePostgres } from '../database/fixture.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { start } from '../upstream/stage.ts';

const api = upstream('api', { bulkhead: { limit: 10 }, operations: { get: read(async () => 1) } });

describeOnPostgres('replicas on one database', () => {
  const suite = usePostgres();

  async function join() {
    const { upstreams, provider } = start(api);
    const fleet = await openFleet(suite.runtime, upstreams, suite.database);
    await fleet.join([]);
    return { share: () => provider().bulkhead.limit, leave: () => fleet.leave() };
  }

  test('share a limit that does not divide evenly, the oldest taking the remainder', async () => {
    const replicas = [await join(), await join(), await join()];
    try {
      await until(() => replicas.map(({ share }) => share()).join() === '4,3,3');
      await replicas.shift()!.leave();
      await until(() => replicas.every(({ share }) => share() !== 3));
      expect(replicas.map(({ share }) => share())).toEqual([5, 5]);
    } finally {
      await Promise.all(replicas.map(({ leave }) => leave()));
    }
  });
});
