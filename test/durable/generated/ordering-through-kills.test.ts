// Real replicas work off tasks and workflows with keys, and are killed while they do. A round ends with one kill.
import { expect, it } from '@jest/globals';
import { graphqlClient, tokenFor } from '../../support/graphql-client.ts';
import { linkedProject } from '../../support/linked-project.ts';
import { createTestDatabase, describeOnPostgres } from '../../support/postgres.ts';
import { propertyOptions } from '../../support/property.ts';
import { type Replica, startReplica } from '../../support/replica.ts';
import { until } from '../../support/until.ts';
import { randomOf } from './scenario.ts';

const { seed, numRuns: rounds } = propertyOptions({ seed: 1, numRuns: 3 });
const [ACCOUNTS, COMMITS_PER_ROUND] = [4, 30];

const DEFINITIONS = `
import { BreakwaterError, task, workflow } from 'breakwater';
const key = ({ account }) => account;
const log = (tx, kind, { account, number, pauseMs }, event) =>
  tx.query('insert into log (line, event) select $1, $2 from pg_sleep($3::float8 / 1000)', [kind + account, event + number, pauseMs]);
export const post = task('post', {
  key,
  retry: { attempts: 3, delay: 20 },
  async run(entry, { db, attempt }) {
    if (entry.failsFirst && attempt === 1) throw new BreakwaterError('BUSY', 'Not yet.', { retryAfterMs: 1 });
    await db.unitOfWork((tx) => log(tx, 'task', entry, 'end'));
  },
});
export const settle = workflow('settle', async (run, entry) => {
  await run.transaction('begin', (tx) => log(tx, 'workflow', entry, 'begin'));
  if (entry.failsFirst) await run.sleep('pause', 20);
  await run.transaction('end', (tx) => log(tx, 'workflow', entry, 'end'));
}, { key });`;

const RESOLVERS = `
import { post, settle } from '../workflows/entries.ts';
export const resolvers = { Mutation: {
  enqueue: (_, { entries }, { db }) => db.unitOfWork((tx) => {
    for (const entry of JSON.parse(entries)) (entry.kind === 'task' ? post : settle).enqueue(tx, entry);
    return true;
  }),
} };`;

describeOnPostgres('runs with one key', () => {
  it(
    `go one at a time and in order, through retries and ${rounds} kills (seed ${seed})`,
    async () => {
      const random = randomOf(seed);
      const below = (limit: number) => Math.floor(random() * limit);
      const [project, database] = await Promise.all([linkedProject(), createTestDatabase()]);
      project.write('workflows/entries.ts', DEFINITIONS);
      project.write('resolvers/entries.ts', RESOLVERS);
      project.write('schema/entries.graphql', 'extend type Mutation { enqueue(entries: String!): Boolean }');
      await database.sql('create table log (position serial, line text, event text)');
      const replicas: Replica[] = [];
      const start = () => startReplica({ DATABASE_URL: database.url }, project.root);
      const token = await tokenFor('clerk');
      const expected: Record<string, string[]> = {};
      let [numbers, interrupted] = [0, 0];

      function newEntry() {
        const [kind, account] = [below(2) ? 'task' : 'workflow', below(ACCOUNTS)];
        const number = (numbers += 1);
        const events = kind === 'task' ? ['end'] : ['begin', 'end'];
        (expected[kind + account] ??= []).push(...events.map((event) => event + number));
        return { kind, account, number, failsFirst: below(4) === 0, pauseMs: below(60) };
      }

      try {
        replicas.push(await start(), await start());
        for (let round = 0; round < rounds; round += 1) {
          for (let commit = 0; commit < COMMITS_PER_ROUND; commit += 1) {
            const entries = JSON.stringify(Array.from({ length: 1 + below(3) }, newEntry));
            const request = graphqlClient(replicas[below(2)]!.url, token);
            const { errors } = await request('mutation ($entries: String!) { enqueue(entries: $entries) }', {
              entries,
            });
            expect(errors).toBeUndefined();
          }
          const victim = below(2);
          await replicas[victim]!.kill();
          // Leases run out at once, also the survivor's, which is then an owner that was taken over while it worked.
          const expire = `update breakwater.run set lease = gen_random_uuid(), leased_until = '-infinity'
            where id in (select id from breakwater.run where lease is not null for update skip locked) returning 1`;
          interrupted += (await database.sql(expire)).length;
          replicas[victim] = await start();
        }
        const unfinished = `select from breakwater.run where kind <> 'schedule' and status = 'pending' limit 1`;
        await until(async () => (await database.sql(unfinished)).length === 0, 60_000 + rounds * 1_000);

        const lines = await database.sql(
          'select line, array_agg(event order by position) as events from log group by line',
        );
        expect(Object.fromEntries(lines.map(({ line, events }) => [line, events]))).toEqual(expected);
        expect(interrupted).toBeGreaterThan(0);
      } finally {
        await Promise.all(replicas.map((replica) => replica.kill()));
        await database.drop();
        project.remove();
      }
    },
    90_000 + rounds * 15_000,
  );
});
