import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../support/free-port.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { run, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';

// With an empty cache, an install is as slow as the network.
const INSTALL_MS = 600_000;
const FROM_SOURCES = ['--conditions=breakwater-source', 'src/cli/main.ts'];

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'breakwater-package-'));
const checkout = join(scratch, 'checkout');
const fromGit = join(scratch, 'from-git');
const project = join(scratch, "My 'Box' Office");

// A stranger's shell: the machine's own Node, not the one that this checkout pins.
const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(HOME|NODE_EXTRA_CA_CERTS|\w+_proxy|npm_config_(registry|cache|userconfig|cafile))$/i.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};
const npm = (cwd: string, ...args: string[]) => succeeds(run('npm', args, cwd, environment));
const git = (cwd: string, ...args: string[]) => succeeds(run('git', args, cwd, environment));
const breakwater = (cwd: string, ...args: string[]) =>
  run(join(cwd, 'node_modules/.bin/breakwater'), args, cwd, environment);

beforeAll(async () => {
  const files = (await git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(checkout, file));
  await git(checkout, 'init');
  await git(checkout, 'add', '.');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  await git(checkout, ...author, 'commit', '--no-gpg-sign', '--no-verify', '-qm', 'The working tree');

  // `init` runs `npm pack`, so this is also the install from the tarball.
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  await succeeds(run(process.execPath, [...FROM_SOURCES, 'init', project], checkout, environment));
  rmSync(join(checkout, 'node_modules'));
  await npm(project, 'install');
}, INSTALL_MS);

afterAll(() => rmSync(scratch, { recursive: true }), INSTALL_MS);

test('the tarball holds compiled code, types and assets, and none of the application', () => {
  const files = readdirSync(join(project, 'node_modules/breakwater'), { recursive: true, encoding: 'utf8' });
  const needed = [
    'dist/index.d.ts',
    'dist/testing.js',
    'dist/apollo.js',
    'console/index.html',
    'docs/tutorial.md',
  ];
  expect(files).toEqual(expect.arrayContaining(needed));
  expect(files.filter((name) => /^(src|test|bench|resolvers|datasources)\b/.test(name))).toEqual([]);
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
    output: expect.stringMatching(/^Breakwater needs Node 22\.19 or later, but this is 20\.19\.0\..*\n$/),
  });
});

test(
  'an install from a git URL gives a command whose init hands on the same files',
  async () => {
    mkdirSync(fromGit);
    writeFileSync(join(fromGit, 'package.json'), '{}');
    await npm(fromGit, 'install', `git+file://${checkout}`);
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
    expect(await npm(project, 'test')).toMatch(/pass 1\b/);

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

test("init's project starts, and serves its schema, GraphiQL and the console", async () => {
  const [port, adminPort] = [await freePort(), await freePort()];
  const env = { ...environment, PORT: String(port), ADMIN_PORT: String(adminPort) };
  const server = spawn('npm', ['start'], { cwd: project, env, detached: true });
  const closed = once(server, 'close');
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (output += text));
  try {
    await until(() => output.includes('curl') || server.exitCode !== null);
    expect(output).toContain('Breakwater is ready');
    const url = `http://127.0.0.1:${port}/graphql`;
    const token = await npm(project, 'exec', '--no', 'breakwater', 'token', 'caller-1');
    const { data } = await graphqlClient(
      url,
      token.trim(),
    )('mutation { takeSeats(showId: 1, count: 2) { seatsLeft price } }');
    expect(data).toEqual({ takeSeats: { seatsLeft: 98, price: 2500 } });

    for (const page of [url, `http://127.0.0.1:${adminPort}/`]) {
      const html = await (await fetch(page, { headers: { accept: 'text/html' } })).text();
      const scripts = [...html.matchAll(/<script[^>]* src="([^"]+)"/g)].map(
        ([, path]) => new URL(path!, page),
      );
      expect(scripts).not.toEqual([]);
      for (const script of scripts)
        expect(await (await fetch(script)).blob()).toHaveProperty(
          'type',
          expect.stringContaining('javascript'),
        );
    }
  } finally {
    if (server.exitCode === null) process.kill(-server.pid!, 'SIGTERM');
    await closed;
  }
});

test(
  'a checkout installs without its development dependencies, and runs from the sources',
  async () => {
    rmSync(join(checkout, 'dist'), { recursive: true });
    await npm(checkout, 'ci', '--omit=dev');
    const args = [...FROM_SOURCES, 'check'];
    expect(await succeeds(run(process.execPath, args, checkout, environment))).toContain('are valid');
  },
  INSTALL_MS,
);
