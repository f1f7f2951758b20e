import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { loadProject } from '../../src/app/project/project.ts';
import { readSettings } from '../../src/app/settings.ts';
import { freePort } from '../support/free-port.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { linkedProject } from '../support/linked-project.ts';
import { ROOT, spawnCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';

const nowhere = `127.0.0.1:${await freePort()}/unused`;
const DATABASE_URL = `postgres://${nowhere}`;
const JWKS_URL = `http://${nowhere}`;
const shop = await loadProject(ROOT);
const project = await linkedProject();
afterAll(() => project.remove());

test.each([
  {},
  { NODE_ENV: '', DATABASE_URL: ' ' },
  { NODE_ENV: 'test', DATABASE_URL },
  { NODE_ENV: ' Development\r', DATABASE_URL, JWKS_URL },
])('%j falls back', async (environment) => {
  const { standIns, gateway } = await readSettings({ ...shop, environment });
  expect([standIns.length, gateway.production]).toEqual([4, false]);
});

test.each([
  { DATABASE_URL },
  { DATABASE_URL, NODE_ENV: '' },
  { DATABASE_URL, NODE_ENV: ' ' },
  { NODE_ENV: 'prod' },
  { NODE_ENV: 'staging' },
  { NODE_ENV: 'dev' },
  { NODE_ENV: '"production"' },
])('%j is production, and says why', async (environment) => {
  await expect(readSettings({ ...shop, environment })).rejects.toThrow(
    /JWT_SECRET.*PAYMENTS_URL.*NODE_ENV is .*so this is production/s,
  );
});

test.each([{ NODE_ENV: 'production' }, { DATABASE_URL }])(
  'with %j, a key set needs an audience',
  async (environment) => {
    await expect(readSettings({ ...shop, environment: { ...environment, JWKS_URL } })).rejects.toThrow(
      'JWT_AUDIENCE must be set',
    );
  },
);

/** What a command says while the project has this file. */
async function withFile(name: string, bytes: Buffer | string, args: string[], environment = {}) {
  writeFileSync(join(project.root, name), bytes);
  return project.command(args, environment).finally(() => rmSync(join(project.root, name)));
}

describe('the commands', () => {
  test.each([
    [['token'], { JWT_SECRET, DATABASE_URL }, /^NODE_ENV is not set and DATABASE_URL is/],
    [['migration', 'up'], { NODE_ENV: 'prod' }, /DATABASE_URL is not set/],
  ])('%j with %j refuses', async (args, environment, problem) => {
    expect(await project.command(args, environment)).toEqual({
      code: 1,
      output: expect.stringMatching(problem),
    });
  });

  test("dev doesn't run on a database that is called production's", async () => {
    const dev = spawnCommand(['dev'], { NODE_ENV: 'production', DATABASE_URL, PORT: '0' }, project.root);
    await until(dev.output).finally(() => dev.child.kill());
    await dev.exited;
    expect(dev.output()).toMatch(/^NODE_ENV is production, and `dev`/);
  });

  test("an empty NODE_ENV doesn't hide the one in .env", async () => {
    const { output } = await withFile('.env', 'NODE_ENV=production', ['token'], { NODE_ENV: '', JWT_SECRET });
    expect(output).toMatch(/^NODE_ENV is production/);
  });
});

describe("a user's file", () => {
  const latin1 = (text: string) => Buffer.from(text, 'latin1');
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

  test.each([
    ['.env', ['check'], utf16('NODE_ENV=production')],
    ['.env', ['check'], latin1('PASSWORD=Müller')],
    ['schema/more.graphql', ['schema'], latin1('"Müller" scalar Name')],
    ['resolvers/more.ts', ['check'], latin1('export const name = "Müller";')],
    ['old.graphql', ['schema', '--check', 'old.graphql'], utf16('type Query { a: Int }')],
  ])('%s in another encoding stops %j, by name', async (name, args, bytes) => {
    const { code, output } = await withFile(name, bytes, args);
    expect([code, output]).toEqual([1, expect.stringMatching(`^${name}.* is not UTF-8.*\n$`)]);
  });

  test('and so does an allow-list', async () => {
    project.write('breakwater.config.ts', "export default { gateway: { allowList: 'listed.json' } };");
    const { output } = await withFile('listed.json', latin1('{"1":"{ show(id: \\"ü\\") { id } }"}'), [
      'check',
    ]);
    expect(output).toMatch(/listed\.json.* is not UTF-8/);
    expect((await withFile('listed.json', '\uFEFF{\r\n"1":"{ __typename }"}', ['check'])).code).toBe(0);
  });

  test('is read with a byte order mark and CRLF', async () => {
    const { output } = await withFile(
      'schema/more.graphql',
      '\uFEFF"""\r\nMüller\r\n"""\r\nscalar Name\r\n',
      ['schema'],
    );
    expect(output).toContain('"""Müller"""\nscalar Name');
  });
});
