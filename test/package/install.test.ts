import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../support/free-port.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { run, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { serve } from '../upstream/stage.ts';
import { describeExample, installExample } from './example-suite.ts';
import { environment, npm, startProgram } from './user-shell.ts';

// With an empty cache, an install is as slow as the network.
const INSTALL_MS = 600_000;
const FROM_SOURCES = ['--conditions=breakwater-source', 'src/cli/main.ts'];

const MOST_PACKAGES = 240;
const MOST_BYTES = 100e6;
const ONLY_FOR_TESTS =
  /jest|swc|oxlint|prettier|playwright|client|cli$|hive|mesh|guild|shopify|slack|stripe|prisma|drizzle|fastify|pothos|yoga/;

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const { version } = manifest;
const scratch = mkdtempSync(join(tmpdir(), 'breakwater-package-'));
const checkout = join(scratch, 'checkout');
const fromGit = join(scratch, 'from-git');
const project = join(scratch, "My 'Box' Office");
const example = join(scratch, 'example');

const git = (cwd: string, ...args: string[]) => succeeds(run('git', args, cwd, environment));
const breakwater = (cwd: string, ...args: string[]) =>
  run(join(cwd, 'node_modules/.bin/breakwater'), args, cwd, environment);

/** Runs a gateway until the end of the block. */
const serving = (file: string, args: string[], cwd: string, settings: object) =>
  startProgram(file, args, cwd, settings, /Breakwater is ready.*curl/s);

let installOutput: string;

beforeAll(async () => {
  const files = (await git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(checkout, file));
  // An install from git first installs every development dependency. Those of the tests would only add half a minute.
  const devDependencies = Object.fromEntries(
    Object.entries(manifest.devDependencies).filter(([name]) => !ONLY_FOR_TESTS.test(name)),
  );
  writeFileSync(join(checkout, 'package.json'), JSON.stringify({ ...manifest, devDependencies }));
  await git(checkout, 'init');
  await git(checkout, 'add', '.');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  await git(checkout, ...author, 'commit', '--no-gpg-sign', '--no-verify', '-qm', 'The working tree');
  cpSync(join(ROOT, 'package.json'), join(checkout, 'package.json'));

  // `init` runs `npm pack`, so this is also the install from the tarball.
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  await succeeds(run(process.execPath, [...FROM_SOURCES, 'init', project], checkout, environment));
  rmSync(join(checkout, 'node_modules'));
  [installOutput] = await Promise.all([
    npm(project, 'install'),
    installExample(example, join(project, `vendor/breakwater-${version}.tgz`)),
  ]);

  mkdirSync(fromGit);
  writeFileSync(join(fromGit, 'package.json'), '{}');
  await npm(fromGit, 'install', `git+file://${checkout}`);
}, INSTALL_MS);

afterAll(() => rmSync(scratch, { recursive: true }), INSTALL_MS);

test('the tarball holds compiled code, types and assets, and none of the application', () => {
  const files = readdirSync(join(project, 'node_modules/breakwater'), { recursive: true, encoding: 'utf8' });
  const needed = [
    'dist/index.d.ts',
    'dist/testing.js',
    'dist/apollo.js',
    'dist/graphiql/LICENSES.txt',
    'dist/observe/traces/open-telemetry.LICENSES.txt',
    'console/index.html',
    'docs/tutorial.md',
  ];
  expect(files).toEqual(expect.arrayContaining(needed));
  expect(files.filter((name) => /^(src|test|bench|resolvers|datasources)\b/.test(name))).toEqual([]);
});

test(`a consumer installs at most ${MOST_PACKAGES} packages and ${MOST_BYTES / 1e6} MB, peers included`, () => {
  const folder = join(fromGit, 'node_modules');
  const { packages } = JSON.parse(readFileSync(join(folder, '.package-lock.json'), 'utf8'));
  expect(Object.keys(packages)).toContain('node_modules/graphql');
  expect(Object.keys(packages).length).toBeLessThanOrEqual(MOST_PACKAGES);
  const bytes = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => lstatSync(join(folder, path)))
    .reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  expect(bytes).toBeLessThanOrEqual(MOST_BYTES);
});

test('without the code generator, types says what to install, and dev says so and serves', async () => {
  const bare = join(fromGit, 'bare');
  cpSync(join(ROOT, 'test/application/bare-project'), bare, { recursive: true });
  writeFileSync(join(bare, 'package.json'), '{ "type": "module" }');
  const main = join(fromGit, 'node_modules/.bin/breakwater');
  const remedy = expect.stringContaining('npm install --save-dev "@graphql-codegen/core@');
  expect(await run(process.execPath, [main, 'types'], bare, environment)).toEqual({
    code: 1,
    output: remedy,
  });

  await using dev = await serving(process.execPath, [main, 'dev'], bare, { PORT: '0', ADMIN_PORT: '0' });
  expect(dev.output).toEqual(remedy);
});

test("init's project installs without a warning, whatever the machine's Node", () => {
  expect(installOutput.trim()).toMatch(/^added \d+ packages in \S+$/);
});

test('the command has help, a version and conventional exit codes', async () => {
  expect(await breakwater(project, '--version')).toEqual({ code: 0, output: `${version}\n` });
  expect(await succeeds(breakwater(project, '--help'))).toMatch(/init.*dev.*start.*check.*migration.*token/s);
  expect(await breakwater(project, 'stat')).toEqual({
    code: 2,
    output: expect.stringContaining('Did you mean start?'),
  });
  expect(await breakwater(project, 'init', '.')).toEqual({
    code: 1,
    output: expect.stringContaining('new or empty folder'),
  });
});

test('on too old a Node, a command says so in one line', async () => {
  const asNode20 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.19.0"})';
  const args = ['--import', asNode20, 'node_modules/.bin/breakwater', 'migration', 'up'];
  expect(await run('node', args, project, environment)).toEqual({
    code: 1,
    output: expect.stringMatching(/^Breakwater needs Node \^22\.21 or >=24\.9, but this is 20\.19\.0\..*\n$/),
  });
});

test(
  'an install from a git URL gives a command whose init hands on the same files',
  async () => {
    await succeeds(breakwater(fromGit, 'init', 'second'));
    const vendored = (root: string) =>
      succeeds(run('tar', ['-tzf', `vendor/breakwater-${version}.tgz`], root, environment));
    expect(await vendored(join(fromGit, 'second'))).toBe(await vendored(project));
  },
  INSTALL_MS,
);

test(
  "init's project has one copy of each shared library, passes its test and type-checks",
  async () => {
    expect(readFileSync(join(project, '.gitignore'), 'utf8')).toContain('.env');

    const installed = Object.keys(
      JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8')).packages,
    );
    for (const name of ['graphql', '@mikro-orm/core', '@mikro-orm/sql', '@apollo/server', 'kysely']) {
      expect(installed.filter((path) => path.endsWith(`node_modules/${name}`))).toEqual([
        `node_modules/${name}`,
      ]);
    }
    expect(await npm(project, 'test')).toMatch(/pass 2\b/);

    const types = () => readFileSync(join(project, 'resolvers/types.generated.ts'), 'utf8');
    const shipped = types();
    await npm(project, 'run', 'typecheck');
    expect(shipped).toBe(types());

    // A type that our declarations can't find would silently become `any` for the user.
    writeFileSync(join(project, 'entry-points.ts'), "export * from 'breakwater/apollo';");
    const strict = await run(
      'npm',
      ['exec', '--no', '--', 'tsc', '--skipLibCheck', 'false'],
      project,
      environment,
    );
    expect(strict.output.split('\n').filter((line) => line.startsWith('node_modules/breakwater/'))).toEqual(
      [],
    );
  },
  INSTALL_MS,
);

test("init's project starts, and serves its schema, GraphiQL and the console, and exports traces", async () => {
  const [port, adminPort] = [await freePort(), await freePort()];
  const collector = await serve((response) => response.end());
  await using _ = await serving('npm', ['start'], project, {
    PORT: String(port),
    ADMIN_PORT: String(adminPort),
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_BSP_SCHEDULE_DELAY: '10',
  });
  const url = `http://127.0.0.1:${port}/graphql`;
  const token = await npm(project, 'exec', '--no', 'breakwater', 'token', 'caller-1');
  const { data } = await graphqlClient(
    url,
    token.trim(),
  )('mutation { takeSeats(showId: 1, count: 2) { seatsLeft price } }');
  expect(data).toEqual({ takeSeats: { seatsLeft: 98, price: 2500 } });

  for (const page of [url, `http://127.0.0.1:${adminPort}/`]) {
    const html = await (await fetch(page, { headers: { accept: 'text/html' } })).text();
    const scripts = [...html.matchAll(/<script[^>]* src="([^"]+)"/g)].map(([, path]) => new URL(path!, page));
    expect(scripts).not.toEqual([]);
    for (const script of scripts)
      expect(await (await fetch(script)).blob()).toHaveProperty(
        'type',
        expect.stringContaining('javascript'),
      );
  }
  await until(() => collector.seen.some(({ body }) => body.includes('takeSeats')));
});

test(
  'a checkout installs without its development dependencies, and runs from the sources',
  async () => {
    rmSync(join(checkout, 'dist'), { recursive: true });
    expect(await npm(checkout, 'ci', '--omit=dev')).not.toContain('warn');
    const args = [...FROM_SOURCES, 'check'];
    expect(await succeeds(run(process.execPath, args, checkout, environment))).toContain('are valid');
  },
  INSTALL_MS,
);

describeExample(example);
