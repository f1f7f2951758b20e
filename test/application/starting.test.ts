import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { generateResolverTypes, RESOLVER_TYPES_FILE } from '../../src/app/tools/resolver-types.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { ROOT, runCommand, startReplica } from '../support/replica.ts';
import { until } from '../support/until.ts';

const scratch = mkdtempSync(join(tmpdir(), 'breakwater-start-'));
afterAll(() => rmSync(scratch, { recursive: true }));

test('with no settings it serves demo rows, keeps its data through a kill, and refuses a second process', async () => {
  const environment = { DATA_DIR: join(scratch, 'data'), JWT_SECRET: undefined, NODE_ENV: undefined };
  const first = await startReplica(environment);
  let token: string;
  try {
    const [, printed, body] = await until(() =>
      /curl .* 'authorization: Bearer (\S+)' -d '(.*)'/.exec(first.output()),
    );
    token = printed!;
    const { data } = await graphqlClient(first.url, token)(JSON.parse(body!).query);
    expect(data.viewPost).toMatchObject({ viewCount: 1, author: { pointBalance: 10_000 } });

    const second = await runCommand(['start'], { ...environment, PORT: '0' });
    expect(second).toEqual({
      code: 1,
      output: expect.stringContaining('Another process is using the embedded database'),
    });
  } finally {
    await first.kill();
  }

  const restarted = await startReplica(environment);
  const answer = await graphqlClient(
    restarted.url,
    token,
  )('{ me { id } posts { nodes { viewCount } } }').finally(restarted.stop);
  expect(answer.data).toEqual({ me: { id: 'demo' }, posts: { nodes: [{ viewCount: 0 }, { viewCount: 1 }] } });
  expect(await restarted.exited).toBe(0);
});

test('in production nothing falls back, and every problem is listed at once', async () => {
  const { code, output } = await runCommand(['start'], {
    NODE_ENV: 'production',
    PORT: 'eighty',
    DATABASE_POOL_SIZE: '0',
  });
  expect(code).toBe(1);
  const missing = [
    'DATABASE_URL',
    'JWT_SECRET',
    'IDENTITY_URL',
    'POINTS_URL',
    'PAYMENTS_URL',
    'NOTIFICATIONS_URL',
  ];
  for (const variable of [...missing, 'PORT', 'DATABASE_POOL_SIZE'])
    expect(output).toContain(`- ${variable} `);
});

test('a .env file is read as Windows saves it, and the environment wins over it', async () => {
  const project = join(scratch, 'project');
  cpSync(join(ROOT, 'test/application/bare-project'), project, { recursive: true });
  writeFileSync(join(project, '.env'), '\uFEFFPORT=eighty\r\nINTROSPECTION=perhaps\r\n');
  const { output } = await runCommand(['start'], { INTROSPECTION: 'true' }, project);
  expect(output).toContain('- PORT must be');
  expect(output).not.toContain('INTROSPECTION');
});

test('a project with no entities needs no database, even in production', async () => {
  const replica = await startReplica({ NODE_ENV: 'production' }, join(ROOT, 'test/application/bare-project'));
  const answer = await graphqlClient(replica.url)('{ greeting }').finally(replica.stop);
  expect(answer.data).toEqual({ greeting: 'Hello' });
});

test('the resolver types are those of the schema (`npm run generate` updates them)', async () => {
  expect(readFileSync(join(ROOT, RESOLVER_TYPES_FILE), 'utf8')).toBe(await generateResolverTypes(ROOT));
});
