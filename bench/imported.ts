// The API that `import database --api` writes for Chinook, unedited, beside PostGraphile 5.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { tokenFor } from '../test/support/graphql-client.ts';
import { succeeds } from '../test/support/linked-project.ts';
import { runCommand } from '../test/support/replica.ts';
import { type Entry, Scores } from './harness/contest.ts';
import { graphqlRequest } from './harness/load.ts';
import { describeMachine, printTable } from './harness/report.ts';
import { onStage, type Server, type Stage } from './harness/stage.ts';
import { random } from './harness/workloads.ts';

const TENANTS = 8;
/** How many times as fast as PostGraphile each work should be. */
const GOALS: Record<string, number> = { key: 6, list: 2.5, update: 3.5 };

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    work: { type: 'string', default: 'key,list,update' },
    modes: { type: 'string', default: 'plain,tenant' },
    rounds: { type: 'string', default: '3' },
    seconds: { type: 'string', default: '1.5' },
    'cpu-prof': { type: 'string' },
  },
});
const [chinook] = positionals;
if (!chinook) {
  console.error(
    "Give the path of Chinook's script for PostgreSQL, or the URL of a database that has it. It is only read.",
  );
  process.exit(2);
}
const pace = {
  connections: 64,
  rounds: Number(options.rounds),
  seconds: Number(options.seconds),
  warmUpSeconds: 3,
};
const scores = new Scores();

// An artist, its albums and their tracks are one tenant's.
const POLICIES = ['artist', 'album', 'track']
  .map(
    (table) => `
      alter table ${table} add tenant text;
      update ${table} set tenant = 'tenant-' || ${table === 'track' ? '(select artist_id from album where album_id = track.album_id)' : 'artist_id'} % ${TENANTS};
      create policy own on ${table} using (tenant = current_setting('app.tenant', true));`,
  )
  .join('');
const TENANT_CONFIG = `export default {
  gateway: { context: ({ db, caller }) => ({ db: db.with({ settings: { 'app.tenant': caller?.id ?? '' } }) }) },
};`;

const OPERATIONS = {
  Breakwater: {
    key: 'query ($id: Int!) { track(trackId: $id) { trackId name composer milliseconds unitPrice } }',
    cursors: '{ artists(first: 100) { edges { cursor } } }',
    list: `query ($after: String) { artists(first: 10, after: $after) { nodes { name
      albums(first: 10) { nodes { title tracks(first: 10) { nodes { trackId name unitPrice } } } } } } }`,
    update:
      'mutation ($id: Int!, $n: Int!) { updateTrack(trackId: $id, set: { milliseconds: $n }) { trackId milliseconds } }',
  },
  PostGraphile: {
    key: 'query ($id: Int!) { track: trackByTrackId(trackId: $id) { trackId name composer milliseconds unitPrice } }',
    cursors: '{ artists: allArtists(first: 100) { edges { cursor } } }',
    list: `query ($after: Cursor) { artists: allArtists(first: 10, after: $after) { nodes { name
      albums: albumsByArtistId(first: 10) { nodes { title tracks: tracksByAlbumId(first: 10) { nodes { trackId name unitPrice } } } } } } }`,
    update: `mutation ($id: Int!, $n: Int!) {
      updateTrackByTrackId(input: { trackId: $id, trackPatch: { milliseconds: $n } }) { track { trackId milliseconds } } }`,
  },
};
type Name = keyof typeof OPERATIONS;

const pick = <Item>(items: readonly Item[]) => items[random(items.length) - 1]!;

/** A copy that an ordinary role owns, and a project with its import. */
async function setChinook(stage: Stage, mode: string) {
  await stage.sql(`create role ${mode} login`);
  await stage.sql(`create database ${mode} owner ${mode}`);
  const urlFor = (username: string) =>
    Object.assign(new URL(`/${mode}`, stage.databaseUrl), { username }).href;
  const script = /^postgres(ql)?:/.test(chinook!)
    ? execFileSync('pg_dump', ['--no-owner', '--no-acl', '--table=public.*', chinook!], {
        maxBuffer: 2 ** 28,
      })
    : readFileSync(chinook!, 'utf8').replaceAll(/^((drop|create) database|\\c) .*/gim, '');
  execFileSync('psql', ['--quiet', '--set=ON_ERROR_STOP=1', urlFor(mode)], { input: script });
  const sql = await stage.connect(urlFor('postgres'));
  if (mode === 'tenant') {
    await sql(POLICIES);
    for (const table of ['artist', 'album', 'track'])
      await sql(`alter table ${table} enable row level security, force row level security`);
  }
  await sql('vacuum full analyze');

  const project = mkdtempSync(join(tmpdir(), 'breakwater-chinook-'));
  stage.defer(() => rmSync(project, { recursive: true }));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(stage.checkout, join(project, 'node_modules/breakwater'));
  if (mode === 'tenant') writeFileSync(join(project, 'breakwater.config.ts'), TENANT_CONFIG);
  await succeeds(
    runCommand(['import', 'database', '--api', '--write', 'track'], { DATABASE_URL: urlFor(mode) }, project),
  );
  return { project, sql, environment: { DATABASE_URL: urlFor(mode), TENANTS: mode === 'tenant' ? '1' : '' } };
}

async function runMode(stage: Stage, mode: string) {
  const { project, sql, environment } = await setChinook(stage, mode);
  const folder = options['cpu-prof'];
  const profiling = folder
    ? { NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${JSON.stringify(resolve(folder))}` }
    : {};
  const servers: Record<Name, Server> = {
    Breakwater: await stage.startBreakwater(
      { ...environment, ...profiling, SHUTDOWN_DELAY_MS: '0' },
      project,
    ),
    PostGraphile: await stage.startPeer('postgraphile.ts', { ...environment, GRAPHILE_ENV: 'production' }),
  };
  const headers = await Promise.all(
    Array.from({ length: TENANTS }, async (_, n) => ({
      authorization: `Bearer ${await tokenFor(`tenant-${n}`, 'database database:write')}`,
    })),
  );
  const tracks = await sql(
    `select track_id as id, artist_id % ${TENANTS} as tenant from track join album using (album_id)`,
  );

  async function ask(name: Name, tenant: number, query: string, variables?: object) {
    const response = await fetch(`http://127.0.0.1:${servers[name].port}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers[tenant] },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as any;
    if (errors) throw new Error(`${name} answered: ${errors[0].message}`);
    return data;
  }

  /** Lists that start at each of 160 places. Each answer must have the last track that both servers gave before. */
  async function listRequests() {
    const requests = {
      Breakwater: [] as ReturnType<typeof graphqlRequest>[],
      PostGraphile: [] as ReturnType<typeof graphqlRequest>[],
    };
    for (let tenant = 0; tenant < TENANTS; tenant += 1) {
      const answers = new Set<string>();
      for (const name of ['Breakwater', 'PostGraphile'] as const) {
        const { edges } = (await ask(name, tenant, OPERATIONS[name].cursors)).artists;
        const from = mode === 'tenant' ? 0 : tenant * 11;
        const texts = [];
        for (const { cursor: after } of edges.slice(from, from + 20)) {
          const text = JSON.stringify(await ask(name, tenant, OPERATIONS[name].list, { after }));
          const expected = text.match(/"trackId":\d+/g)?.at(-1) ?? '"albums"';
          requests[name].push(
            graphqlRequest({ query: OPERATIONS[name].list, variables: { after } }, expected, headers[tenant]),
          );
          texts.push(text);
        }
        answers.add(texts.join());
      }
      if (answers.size > 1) throw new Error('The two servers give different lists.');
    }
    return requests;
  }

  const lists = await listRequests();
  let written = 1e9;
  const workloads: Record<string, [title: string, (name: Name) => Entry['workload']]> = {
    key: [
      'a row by key',
      (name) => ({
        next() {
          const { id, tenant } = pick(tracks);
          return graphqlRequest(
            { query: OPERATIONS[name].key, variables: { id } },
            `"trackId":${id},`,
            headers[tenant],
          );
        },
      }),
    ],
    list: ['a three-level list', (name) => ({ next: () => pick(lists[name]) })],
    update: [
      'an update',
      (name) => ({
        next() {
          const [{ id, tenant }, n] = [pick(tracks), (written += 1)];
          return graphqlRequest(
            { query: OPERATIONS[name].update, variables: { id, n } },
            `"milliseconds":${n}`,
            headers[tenant],
          );
        },
        async audit() {
          const before = written;
          return async (good) => {
            const [{ count }] = await sql(`select count(*)::int from track where milliseconds > ${before}`);
            // Random picks reach this share of the rows, give or take a little.
            if (count < 0.8 * tracks.length * (1 - Math.exp(-good / tracks.length)))
              throw new Error(`${name} lost updates.`);
          };
        },
      }),
    ],
  };
  for (const id of options.work.split(',')) {
    const [title, workload] = workloads[id]!;
    await scores.contest(
      mode === 'tenant' ? `${title}, as a tenant` : title,
      [
        { name: 'Breakwater', server: servers.Breakwater, workload: workload('Breakwater') },
        {
          name: 'PostGraphile',
          server: servers.PostGraphile,
          workload: workload('PostGraphile'),
          goal: GOALS[id],
        },
      ],
      pace,
    );
  }
  await Promise.all(Object.values(servers).map((server) => server.stop()));
}

await onStage(async (stage) => {
  for (const mode of options.modes.split(',')) await runMode(stage, mode);
});
console.log(
  `\n${describeMachine()}, ${pace.connections} connections, medians of ${pace.rounds} × ${pace.seconds} s\n`,
);
printTable(scores.rates);
