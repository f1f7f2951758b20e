import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startTestApp, type TestApp } from 'breakwater/testing';
import { parse } from 'graphql';
import { linkedProject } from '../support/linked-project.ts';

// The samples of docs/guides/testing.md and docs/tutorial.md test sagas and tasks through it, under Node's own runner.
let app: TestApp;

beforeAll(async () => {
  app = await startTestApp({ environment: { POINTS_BREAKER_OPEN_MS: '3600000', LOG_LEVEL: 'silent' } });
  await app.request('mutation { signUp(name: "Member", identityCode: "123456") { id } }', { as: 'member-1' });
});
afterAll(() => app.stop());

test('a request is sent as the caller that it names, or as nobody', async () => {
  const create = parse('mutation { createProduct(name: "Lamp", price: 1, stock: 1) { name } }');
  expect((await app.request(create)).code).toBe('UNAUTHENTICATED');
  expect((await app.request(create, { as: 'member-1' })).code).toBe('FORBIDDEN');
  expect((await app.request(create, { as: { id: 'a', scopes: ['admin'] } })).data).toEqual({
    createProduct: { name: 'Lamp' },
  });
});

test('healing also closes a breaker that the fault opened', async () => {
  const balance = () => app.request('{ me { pointBalance } }', { as: 'member-1' });
  app.sandbox.inject('points', { kind: 'status', status: 500 });
  for (let i = 0; i < 25; i++) await balance();
  await app.sandbox.heal();
  expect((await balance()).code).toBe('UPSTREAM_UNAVAILABLE');
  await app.heal();
  expect((await balance()).data).toEqual({ me: { pointBalance: 10_000 } });
});

test('a saga gives up on a write that it cannot find when told to, without the wait', async () => {
  const member = { as: { id: 'member-1', scopes: ['admin'] } };
  const { data } = await app.request(
    'mutation { createProduct(name: "Rug", price: 9, stock: 1) { id } }',
    member,
  );
  app.sandbox.inject('points', { kind: 'drop', times: 1 });
  await app.request(`mutation { placeOrder(productId: ${data.createProduct.id}, points: 9) { id } }`, member);

  expect(await app.recoverSagas({ giveUp: true })).toBe(1);
  expect(await app.db.query('select status from orders')).toEqual([{ status: 'CANCELLED' }]);
});

test('a schedule runs on demand, and a misspelt one is refused', async () => {
  await app.runSchedule('breakwater.clean-up');
  await expect(app.runSchedule('clean-up')).rejects.toThrow('breakwater.clean-up');
});

test("a datasource's own url is not called for want of a stand-in", async () => {
  const project = await linkedProject();
  project.write(
    'datasources/mail.ts',
    `import { upstream, write } from 'breakwater';
    export const mail = upstream('mail', { url: 'http://127.0.0.1:9', operations: { send: write('POST /') } });`,
  );
  const start = "await (await (await import('breakwater/testing')).startTestApp()).stop()";
  const { output } = await project.node('--input-type=module', '--eval', start);
  project.remove();
  expect(output).toContain('MAIL_URL is not set and mail has no stand-in');
  expect(output).toContain('Set these in startTestApp({ environment })');
});

test("another program's table is missed with advice, and a first migration supplies it", async () => {
  const project = await linkedProject();
  const addMigration = (name: string, sql: string) =>
    project.write(
      `datasources/database/migrations/${name}.ts`,
      `import { Migration } from 'breakwater';
      export class Change extends Migration { up() { this.addSql('${sql}'); } }`,
    );
  const start =
    "await (await (await import('breakwater/testing')).startTestApp()).stop(); console.log('started')";
  addMigration('20260102000000-parcels', 'create table parcels (account text references accounts)');
  const without = await project.node('--input-type=module', '--eval', start);
  addMigration('00000000000000-existing', 'create table if not exists accounts (id text primary key)');
  const supplied = await project.node('--input-type=module', '--eval', start);
  project.remove();
  expect(without.output).toContain('relation "accounts" does not exist');
  expect(without.output).toContain('Tables that exist already');
  expect(supplied.output).toBe('started\n');
});

test("further claims reach the project's own mapping of callers", async () => {
  const project = await linkedProject();
  for (const part of ['schema', 'resolvers', 'datasources'])
    rmSync(join(project.root, part), { recursive: true });
  project.write(
    'breakwater.config.ts',
    'export default { gateway: { caller: ({ sub, tenant }) => ({ id: `${tenant}/${sub}`, scopes: [] }) } };',
  );
  project.write('schema/me.graphql', 'type Query { me: ID }');
  project.write(
    'resolvers/me.ts',
    'export const resolvers = { Query: { me: (_, __, { caller }) => caller.id } };',
  );
  project.write(
    'ask.ts',
    `import { startTestApp } from 'breakwater/testing';
    await using app = await startTestApp();
    console.log((await app.request('{ me }', { as: { id: 'member-1', claims: { tenant: 'a' } } })).data.me);`,
  );
  const { output } = await project.node('ask.ts');
  project.remove();
  expect(output).toBe('a/member-1\n');
});
