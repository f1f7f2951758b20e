import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { buildClientSchema, getIntrospectionQuery, isEnumType, isSpecifiedScalarType } from 'graphql';
import { request } from 'undici';
import { startReferenceApp } from '../support/application.ts';
import { type GraphqlClient, graphqlClient, signUp, tokenFor } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { type Router, startRouter } from './support/router.ts';

const reviews = {
  sdl: `
    extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])
    type Query { reviewed(ids: [ID!]!): [Post]! }
    type Mutation { review: Int }
    type Post @key(fields: "id") { id: ID!, stars: Int }`,
  resolvers: {
    Query: { reviewed: (_: unknown, { ids }: any) => ids.map((id: string) => ({ id })) },
    Mutation: { review: () => 1 },
    Post: { stars: () => 5 },
  },
};

describeOnPostgres('the reference application', () => {
  let database: TestDatabase;
  let app: Awaited<ReturnType<typeof startReferenceApp>>;
  let router: Router;
  let member: GraphqlClient;
  let authorization: string;

  beforeAll(async () => {
    database = await createTestDatabase();
    app = await startReferenceApp({ DATABASE_URL: database.url });
    router = await startRouter(app.gateway.url, reviews);
    member = await signUp(app.gateway.url, 'member-1');
    authorization = `Bearer ${await tokenFor('member-1')}`;
  });
  afterAll(async () => {
    await router?.close();
    await app?.stop();
    await database.drop();
  });

  const create = (title: string, alias = 'createPost') =>
    `${alias}: createPost(title: "${title}", body: "b") { id }`;
  const newPost = async (title: string) => (await member(`mutation { ${create(title)} }`)).data.createPost.id;
  const countOf = async (title: string) =>
    (await database.sql('select 1 from posts where title = $1', [title])).length;

  test('is joined with another subgraph, and its errors get through', async () => {
    const id = await newPost('joined');
    const { data } = await router.ask(
      'query ($id: ID!) { post(id: $id) { stars } reviewed(ids: [$id, "no such post"]) { title author { id } } }',
      { id },
    );
    expect(data).toEqual({
      post: { stars: 5 },
      reviewed: [{ title: 'joined', author: { id: 'member-1' } }, null],
    });

    const edit = `mutation ($title: String) { editPost(id: "${id}", expectedRevision: 1, title: $title) { stars } }`;
    expect((await router.ask(edit, { title: 'a' }, { authorization })).data).toEqual({
      editPost: { stars: 5 },
    });
    const { errors } = await router.ask(edit, { title: 'b' }, { authorization });
    expect(errors![0].extensions).toMatchObject({ code: 'CONFLICT', currentRevision: 2 });
  });

  test('1,000 representations are one batch of each type', async () => {
    const id = await newPost('batched');
    const r = Array.from({ length: 1000 }, (_, i) =>
      i % 2
        ? { __typename: 'Member', id: `member-${i}` }
        : { __typename: 'Post', id: String(Number(id) + i) },
    );
    const sizes: number[] = [];
    const stop = app.runtime.events.on('database.batch', ({ size }) => sizes.push(size));
    const { data } = await graphqlClient(app.gateway.url)(
      'query ($r: [_Any!]!) { _entities(representations: $r) { __typename } }',
      { r },
    );
    stop();
    expect(data._entities).toEqual([
      { __typename: 'Post' },
      { __typename: 'Member' },
      ...Array(998).fill(null),
    ]);
    expect(sizes).toEqual([500, 500]);
  });

  test('two keyed fields that the router splits both run, once', async () => {
    const headers = { authorization, 'idempotency-key': 'split' };
    const split = (title: string) =>
      router.ask(`mutation { ${create(title, 'a')} review ${create(title, 'b')} }`, {}, headers);
    const first = await split('split');
    expect(first.errors).toBeUndefined();
    expect(await split('split')).toMatchObject({ data: first.data, errors: undefined });
    expect(await countOf('split')).toBe(2);

    expect((await split('another')).code).toBe('IDEMPOTENCY_KEY_REUSED');
    expect(await countOf('another')).toBe(0);
  });

  const declared = { 'idempotency-scope': 'root-fields' };

  test.each([
    ["Apollo's operation names", (part: number) => `Write__posts__${part}`, {}],
    ["Apollo Gateway's user agent", () => '', { 'user-agent': 'minipass-fetch/5.0.2' }],
    ['the Idempotency-Scope header', () => 'Write', declared],
  ])('the parts are also told by %s', async (key, nameOf, headers) => {
    for (const part of [0, 2, 0, 2]) {
      const { errors } = await member(
        `mutation ${nameOf(part)} { ${create(key, `p${part}`)} }`,
        {},
        { ...headers, 'idempotency-key': key },
      );
      expect(errors).toBeUndefined();
    }
    expect(await countOf(key)).toBe(2);
  });

  /** Sends one field for each letter of `aliases`, and tells how that went. */
  async function send(key: string, aliases: string, headers = {}, name = '') {
    const fields = aliases.split('').map((alias) => create(`${key} ${alias}`, alias));
    const answer = await member(
      `mutation ${name} { ${fields.join(' ')} }`,
      {},
      { ...headers, 'idempotency-key': key },
    );
    return (
      answer.code?.replace('IDEMPOTENCY_KEY_', '') ??
      (answer.headers.has('idempotent-replayed') ? 'replayed' : 'ran')
    );
  }

  // Capitals come from a router.
  test.each([
    ['a A', 'ran replayed'],
    ['A a', 'ran replayed'],
    ['a B', 'ran REUSED'],
    ['A b', 'ran REUSED'],
    ['ab A B', 'ran REUSED REUSED'],
    ['A B ab AB b', 'ran ran REUSED REUSED REUSED'],
    ['AB B BA C BC C', 'ran REUSED REUSED ran REUSED replayed'],
  ])('under one key, the requests %s are: %s', async (requests, outcomes) => {
    const seen = [];
    for (const aliases of requests.split(' '))
      seen.push(await send(requests, aliases.toLowerCase(), /[A-Z]/.test(aliases) ? declared : {}));
    expect(seen.join(' ')).toBe(outcomes);
  });

  test('no field runs twice when requests of both kinds race', async () => {
    const race = () =>
      ['a', 'b', 'ab', 'bc', 'c'].flatMap((aliases) => [
        send('race', aliases, declared),
        send('race', aliases),
      ]);
    for (let round = 0; round < 3; round++) await Promise.all(race());
    const counts = await Promise.all(['race a', 'race b', 'race c'].map(countOf));
    expect(Math.max(...counts)).toBe(1);
  });

  test("a router's parts belong to one operation", async () => {
    expect(await send('named', 'a', {}, 'First__posts__0')).toBe('ran');
    expect(await send('named', 'b', {}, 'Second__posts__0')).toBe('REUSED');
  });

  test('minified text with the fewest headers is no sign of a router', async () => {
    const ask = async (query: string) => {
      const headers = { authorization, 'content-type': 'application/json', 'idempotency-key': 'bare' };
      const { body } = await request(app.gateway.url, {
        method: 'POST',
        headers,
        body: JSON.stringify({ query }),
      });
      return ((await body.json()) as any).errors?.[0].extensions.code;
    };
    expect(await ask('mutation{createPost(title:"bare"body:"b"){id}}')).toBeUndefined();
    expect(await ask('mutation { createPost(title: "bare", body: "b") { id } }')).toBeUndefined();
    expect(await ask('mutation{likePost(id:1){id}}')).toBe('IDEMPOTENCY_KEY_REUSED');
    expect(await countOf('bare')).toBe(1);
  });

  test('for any other client, one key is one request', async () => {
    const mutation =
      'mutation ($title: String!, $body: String!) { createPost(title: $title, body: $body) { id } }';
    const first = await member(mutation, { title: 'once', body: 'b' }, { 'idempotency-key': 'a"b' });
    const repeat = await member(
      `\n${mutation}`,
      { body: 'b', title: 'once' },
      { 'idempotency-key': '"a\\"b"' },
    );
    expect([first, repeat].map(({ headers }) => headers.get('idempotent-replayed'))).toEqual([null, 'true']);
    expect([repeat.data, await countOf('once')]).toEqual([first.data, 1]);

    for (const other of [`mutation { ${create('once', 'other')} }`, 'mutation{likePost(id:1){id}}']) {
      expect((await member(other, {}, { 'idempotency-key': 'a"b' })).code).toBe('IDEMPOTENCY_KEY_REUSED');
    }
  });

  test('a repeat gets the errors of the first answer too', async () => {
    const ask = () =>
      member(`mutation { ${create('half')} likePost(id: "none") { id } }`, {}, { 'idempotency-key': 'half' });
    const [first, repeat] = [await ask(), await ask()];
    expect([first.code, repeat.errors, await countOf('half')]).toEqual(['NOT_FOUND', first.errors, 1]);
  });

  test('describes every type, field and enum value', async () => {
    const schema = buildClientSchema((await member(getIntrospectionQuery())).data);
    const undescribed = Object.values(schema.getTypeMap())
      .filter((type) => !/^_|__/.test(type.name) && !isSpecifiedScalarType(type))
      .flatMap((type) => {
        const members = isEnumType(type)
          ? type.getValues()
          : 'getFields' in type
            ? Object.values(type.getFields())
            : [];
        const bare = [type, ...members].filter(
          ({ name, description }) => !description && !name.startsWith('_'),
        );
        return bare.map(({ name }) => `${type.name}: ${name}`);
      });
    expect(undescribed).toEqual([]);
  });
});
