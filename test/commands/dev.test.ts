import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { freePort } from '../support/free-port.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { linkedProject } from '../support/linked-project.ts';
import { spawnCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';

test('dev follows changes to the schema, the code and .env, and outlives a broken save', async () => {
  const project = await linkedProject();
  for (const part of ['schema', 'resolvers', 'datasources', 'sandbox', 'breakwater.config.ts']) {
    rmSync(join(project.root, part), { recursive: true });
  }
  const resolve = (fields: string) =>
    project.write('resolvers/greeting.ts', `export const resolvers = { Query: { ${fields} } };`);
  project.write('.env', 'WORD=first');
  project.write('schema/greeting.graphql', 'type Query { word: String @public }');
  resolve('word: () => `${process.env.WORD} in ${process.env.NODE_ENV}`');

  const port = await freePort();
  const dev = spawnCommand(['dev'], { PORT: String(port), ADMIN_PORT: '0' }, project.root);
  const ask = (field: string) =>
    graphqlClient(`http://127.0.0.1:${port}/graphql`)(`{ ${field} }`).then(
      ({ data }) => data?.[field],
      () => undefined,
    );
  try {
    expect(await until(() => ask('word'))).toBe('first in development');

    project.write('.env', 'WORD=second');
    await until(async () => (await ask('word')) === 'second in development');

    project.write('schema/greeting.graphql', 'type Query { count: Int @public');
    await until(() => dev.output().includes('Waiting for a change'));
    expect(dev.output()).toContain('Syntax Error');

    project.write('schema/greeting.graphql', 'type Query { count: Int @public }');
    resolve('count: () => 3');
    expect(await until(() => ask('count'))).toBe(3);
    expect(readFileSync(join(project.root, 'resolvers/types.generated.ts'), 'utf8')).toContain('count?:');
    expect(dev.output()).not.toContain('types.generated.ts changed');
  } finally {
    dev.child.kill('SIGTERM');
    await dev.exited;
    project.remove();
  }
  expect(await dev.exited).toBe(0);
  expect(await ask('count')).toBeUndefined();
});
