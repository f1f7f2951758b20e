import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';

const CONFIG = `
import SchemaBuilder from '@pothos/core';
import { access, defineConfig } from 'breakwater';

const builder = new SchemaBuilder({});
builder.scalarType('JSON', { serialize: (value) => value, parseValue: (value) => value });
builder.queryType({
  fields: (t) => ({
    hello: t.string({
      extensions: access({ public: true }),
      args: { to: t.arg({ type: 'JSON', defaultValue: { name: 'you' } }) },
      resolve: (_, { to }) => 'Hello, ' + to.name,
    }),
    secret: t.string({ resolve: () => 'hidden' }),
  }),
});
export default defineConfig({ schema: builder.toSchema() });`;

let project: LinkedProject;
beforeAll(async () => {
  project = await linkedProject();
  for (const folder of ['schema', 'resolvers', 'datasources', 'workflows', 'sandbox', 'test'])
    rmSync(join(project.root, folder), { recursive: true, force: true });
  project.write('breakwater.config.ts', CONFIG);
});
afterAll(() => project.remove());

test('a project whose schema is made in code is served, closed by default', async () => {
  project.write(
    'ask.ts',
    `import { startTestApp } from 'breakwater/testing';
     const app = await startTestApp();
     const response = await fetch(app.url + '?query={hello secret}', { headers: { 'apollo-require-preflight': '1' } });
     console.log(await response.text());
     await app.stop();`,
  );
  expect(await succeeds(project.node('ask.ts'))).toMatch(
    /UNAUTHENTICATED.*"hello":"Hello, you","secret":null/,
  );
});

test('the commands print it, check it, and have no types to write', async () => {
  const commands = [['schema'], ['schema', '--subgraph'], ['types'], ['check']];
  const [printed, subgraph, types] = await Promise.all(
    commands.map((args) => succeeds(project.command(args))),
  );
  expect(printed).toContain('hello(to: JSON = {name: "you"}): String');
  expect(subgraph).toContain('@link');
  expect(types).toContain('no types to generate');
  project.write('old.graphql', printed!);
  await succeeds(project.command(['schema', '--check', 'old.graphql']));
});

test('SDL files beside it are refused, because they would not be served', async () => {
  project.write('schema/more.graphql', 'type Query { more: Int }');
  expect(await project.command(['check'])).toMatchObject({
    code: 1,
    output: expect.stringMatching(/would not be served.*schema\/more.graphql/s),
  });
});
