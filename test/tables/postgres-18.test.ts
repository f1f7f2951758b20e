import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { EmbeddedSocket } from '../../src/database/connections/embedded/embedded-socket.ts';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { type Replica, startReplica } from '../support/replica.ts';
import { apiClient } from './api-client.ts';

// The embedded database is PostgreSQL 18, so it stands in for a server of that version.

const ADD_OLD_NULL = `
  insert into guests values (1, 'b'), (2, null), (3, 'a');
  alter table guests add constraint named not null name not valid`;

const TABLES = `
  create table rooms (id int4range, during daterange, primary key (id, during without overlaps));
  create table stays (id int primary key, room_id int4range, during daterange,
    constraint covered foreign key (room_id, period during) references rooms (id, period during));
  create table guests (id int primary key, name text); create index on guests (name); ${ADD_OLD_NULL};
  create table people (id int primary key, name text, password text, loud text generated always as (upper(name)) virtual);
  create function key_of(int) returns text return (select password from people where id = $1);
  create view groups as select upper(name) as name, max(password) as mark, count(*) from people group by 1;
  create view labels as select id, key_of(id) as label from people`;

let project: LinkedProject, replica: Replica, report: string;
const { answer, fieldsOf } = apiClient(() => replica.url);

beforeAll(async () => {
  const pglite = await PGlite.create();
  await pglite.exec(TABLES);
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.pipe(new EmbeddedSocket(pglite)).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  project = await linkedProject();
  const { port } = server.address() as AddressInfo;
  const DATABASE_URL = `postgres://postgres@127.0.0.1:${port}/postgres?sslmode=disable`;
  try {
    report = await succeeds(project.command(['import', 'database', '--api'], { DATABASE_URL }));
  } finally {
    await once(server.close(), 'close');
    await pglite.close();
  }
  project.write(
    'datasources/database/migrations/1-rows.ts',
    `import { Migration } from 'breakwater';
    export class Rows extends Migration {
      override up() {
        this.addSql(\`alter table guests alter name drop not null; ${ADD_OLD_NULL}\`);
      }
    }`,
  );
  replica = await startReplica({ DATA_DIR: join(project.root, 'data') }, project.root);
});
afterAll(async () => {
  await replica?.stop();
  project.remove();
});

test('a foreign key with a period stays columns', async () => {
  expect([await fieldsOf('Stay'), await fieldsOf('Room')]).toEqual([
    ['id', 'roomId', 'during'],
    ['id', 'during'],
  ]);
  expect(report).toContain('the relation covered of stays: a foreign key with a period');
});

test('a column whose NOT NULL is not valid gives its old nulls, also page by page', async () => {
  const names = [];
  for (let after, more = true; more;) {
    const { nodes, pageInfo }: any = await answer(
      'query ($after: String) { guests(first: 1, after: $after, orderBy: name) { nodes { name } pageInfo { endCursor hasNextPage } } }',
      { after },
    );
    names.push(nodes[0].name);
    ({ endCursor: after, hasNextPage: more } = pageInfo);
  }
  expect(names).toEqual(['a', 'b', null]);
});

test("a view's columns are followed through this version's stored queries", async () => {
  expect([await fieldsOf('Group'), await fieldsOf('Label')]).toEqual([['name', 'count'], ['id']]);
});

test('the entities call for no change', async () => {
  expect(await succeeds(project.command(['migration', 'create']))).toMatch(/^Nothing to do/);
});
