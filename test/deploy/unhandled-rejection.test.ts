import { expect, test } from '@jest/globals';
import { TROUBLED_PROJECT } from '../admin/troubled-app.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';
import { startReplica } from '../support/replica.ts';
import { until } from '../support/until.ts';

describeOnPostgres('an unhandled rejection', () => {
  test("is logged with its request's id, and the replica drains, unless it fails a workflow or a task", async () => {
    const database = await createTestDatabase();
    const replica = await startReplica(
      { NODE_ENV: 'production', DATABASE_URL: database.url },
      TROUBLED_PROJECT,
    );
    try {
      const late = await graphqlClient(replica.url)('mutation { hearRefusalLate }');
      expect(late.data).toEqual({ hearRefusalLate: 'refused' });
      for (const where of ['step', 'function', 'task'])
        await graphqlClient(replica.url)(`mutation { forgetToAwait(where: "${where}") }`);
      const parked = () =>
        database.sql('select problem from breakwater.run where parked order by created_at');
      await until(async () => (await parked()).length === 3);
      expect((await parked()).map(({ problem }) => problem)).toEqual([
        expect.stringMatching(/awaited its step 'pay'.*Await every step/),
        expect.stringMatching(/awaited its step 'pay'.*Await every step/),
        expect.stringMatching(/division by zero|22012/),
      ]);
      expect(replica.output()).not.toContain('unhandledRejection');

      const { data, headers } = await graphqlClient(replica.url)('mutation { rejectUnheard }');
      expect(data).toEqual({ rejectUnheard: 'answered' });
      expect(await replica.exited).toBe(1);

      const lines = replica
        .output()
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      expect(lines.slice(-2)).toMatchObject([
        {
          source: 'unhandledRejection',
          requestId: headers.get('x-request-id'),
          err: { message: 'Nobody waits for this.' },
        },
        { event: 'replica.stopping' },
      ]);
      expect(await database.sql('select from breakwater.replica')).toEqual([]);
    } finally {
      await replica.kill();
      await database.drop();
    }
  });
});
