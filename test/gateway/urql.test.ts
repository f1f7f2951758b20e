import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { run, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';
import { serve } from './support/serve.ts';

const PAGE = `
  import { connect } from './urql.mts';
  let token;
  const client = connect(process.argv[2], () => token);
  const ask = async (result) => (({ data, error }) => error?.graphQLErrors[0].extensions.code ?? data)(await result);
  const answers = [await ask(client.query('{ hello }', {})), await ask(client.mutation('mutation { rename }', {}))];
  token = process.argv[3];
  answers.push(await ask(client.mutation('mutation { rename }', {})));
  answers.push(await ask(new Promise((resolve) => client.subscription('subscription { news }', {}).subscribe(resolve))));
  console.log(JSON.stringify(answers));`;

test("the manual's urql client queries without a token, and mutates and subscribes with one", async () => {
  const manual = readFileSync(join(ROOT, 'docs/guides/clients.md'), 'utf8');
  const recipe = /^\/\/ web\/urql\.ts\n.*?(?=^```)/ms.exec(manual)?.[0];
  expect(recipe).toBeDefined();
  await using gateway = await serve({
    sdl: 'type Query { hello: String @public } type Mutation { rename: String } type Subscription { news: String }',
    resolvers: {
      Query: { hello: () => 'hi' },
      Mutation: { rename: () => 'renamed' },
      Subscription: {
        news: {
          async *subscribe() {
            yield { news: 'first' };
          },
        },
      },
    },
  });
  const token = (await gateway.as('1')).authorization.replace('Bearer ', '');
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-urql-'));
  try {
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    writeFileSync(join(folder, 'urql.mts'), recipe!);
    writeFileSync(join(folder, 'page.mjs'), PAGE);
    const output = await succeeds(run(process.execPath, ['page.mjs', gateway.url, token], folder, {}));
    expect(JSON.parse(output)).toEqual([
      { hello: 'hi' },
      'UNAUTHENTICATED',
      { rename: 'renamed' },
      { news: 'first' },
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
