import { expect, test } from '@jest/globals';
import { serve } from './support/serve.ts';

test('a key is refused without a token, without a database or in a wrong form, and queries ignore it', async () => {
  let runs = 0;
  await using gateway = await serve({
    sdl: 'type Query { one: Int @public } type Mutation { bump: Int @public }',
    resolvers: { Query: { one: () => 1 }, Mutation: { bump: () => ++runs } },
  });
  const member = await gateway.as('1');
  const refusalOf = async (key: string, headers = {}) => {
    const { errors, error } = await gateway.ask(
      'mutation { bump }',
      {},
      { ...headers, 'idempotency-key': key },
    );
    return `${error.code}: ${errors[0].message}`;
  };

  expect(await refusalOf('k')).toMatch(/^UNAUTHENTICATED/);
  expect(await refusalOf('k'.repeat(255), member)).toMatch(/^BAD_USER_INPUT.*needs a database/);
  for (const key of ['', '""', 'k'.repeat(256), 'caf\xe9']) {
    expect(await refusalOf(key, member)).toMatch(/^BAD_USER_INPUT.*1 to 255/);
  }
  expect(runs).toBe(0);
  expect((await gateway.ask('{ one }', {}, { 'idempotency-key': '' })).data).toEqual({ one: 1 });
});
