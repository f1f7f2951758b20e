import { setImmediate } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { BreakwaterError } from '../../src/core/breakwater-error.ts';
import { type Router, startRouter } from './support/router.ts';
import { serve, type Served } from './support/serve.ts';

const book = (id: string) => Object.freeze({ id, isbn: `isbn-${id}`, title: `Book ${id}`, kind: 'Book' });
const shared = Object.freeze({ id: 'shared' });

const fixture = {
  sdl: `
    extend schema
      @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@requires", "@provides", "@external", "@shareable", "@override", "@inaccessible", "@tag", "@composeDirective", "@interfaceObject"])
      @link(url: "https://example.com/owner/v1.0", import: ["@owner"])
      @composeDirective(name: "@owner")
    directive @owner(team: String!) on FIELD_DEFINITION

    type Query @public {
      book(id: ID!): Book @owner(team: "library") @tag(name: "partners")
      featured: Author @provides(fields: "name")
      motto: String @shareable
      moved: String @override(from: "other")
      internal: String @inaccessible
      secret: String @scope(name: "admin")
    }
    type Mutation { lend: Int }
    interface Item @key(fields: "id") @public { id: ID! }
    type Book implements Item @key(fields: "id") @key(fields: "isbn") @public { id: ID!, isbn: String!, title: String }
    type Ledger implements Item @key(fields: "id") @scope(name: "admin") { id: ID! }
    type Shelf @key(fields: "room { floor } number") @public { room: Room!, number: Int!, label: String }
    type Room @shareable { floor: Int! }
    type Loan @key(fields: "id") { id: ID! }
    type Author @key(fields: "id") @public { id: ID!, name: String @external, greeting: String @requires(fields: "name") }
    type Media @key(fields: "id") @interfaceObject @public { id: ID!, rating: Int }`,
  resolvers: {
    Query: {
      book: (_: unknown, { id }: any) => book(id),
      featured: () => ({ id: '1', name: 'Provided' }),
      motto: () => 'same',
      moved: () => 'ours',
      internal: () => 'hidden',
      secret: () => 'secret',
    },
    Mutation: {
      lend: () =>
        Promise.reject(new BreakwaterError('CONFLICT', 'Stale.', { details: { currentRevision: 4 } })),
    },
    Item: {
      __resolveReference: ({ id }: any) => (id === 'ledger' ? { id, kind: 'Ledger' } : book(id)),
      __resolveType: async ({ kind }: any) => kind,
    },
    Book: {
      __resolveReference({ id, isbn }: any) {
        if (id === 'throws') throw new Error('hunter2');
        if (id === 'rejects') return Promise.reject(new BreakwaterError('DATABASE_BUSY', 'Busy.'));
        if (id === 'shared') return shared;
        return id === 'missing' ? null : setImmediate(book(id ?? isbn.slice(5)));
      },
    },
    Ledger: { __resolveReference: (reference: object) => reference },
    Shelf: {
      __resolveReference: (shelf: any) => ({ ...shelf, label: `${shelf.room.floor}-${shelf.number}` }),
    },
    Loan: { __resolveReference: () => shared },
    Author: {
      __resolveReference: (reference: object) => reference,
      greeting: ({ name }: any) => `Hello, ${name}`,
    },
    Media: { __resolveReference: ({ id }: any) => ({ id, rating: 5 }) },
  },
};

let gateway: Served;
beforeAll(async () => {
  gateway = await serve(fixture);
});
afterAll(() => gateway.drain());

describe('_entities', () => {
  const query = `query ($r: [_Any!]!) {
    _entities(representations: $r) { __typename ... on Book { id } ... on Shelf { label } }
  }`;

  /** Asks until the operation is compiled, expecting the same each time. */
  async function expectEntities(r: unknown[], entities: unknown[], codes: object = {}, headers = {}) {
    for (let i = 0; i < 4; i++) {
      const { data, errors = [] } = await gateway.ask(query, { r }, headers);
      expect(data._entities).toEqual(entities);
      expect(Object.fromEntries(errors.map((error: any) => [error.path[1], error.extensions.code]))).toEqual(
        codes,
      );
    }
  }
  const books = (...ids: unknown[]) => ids.map((id) => ({ __typename: 'Book', id }));

  test('takes single, repeated and compound keys, and interfaces', () =>
    expectEntities(
      [
        ...books(7),
        { __typename: 'Book', isbn: 'isbn-8' },
        { __typename: 'Shelf', room: { floor: 2 }, number: 3 },
        { __typename: 'Item', id: '9' },
      ],
      [...books('7', '8'), { __typename: 'Shelf', label: '2-3' }, ...books('9')],
    ));

  test('keeps the order, and one missing or failing entity is one null', () =>
    expectEntities(
      books('1', 'rejects', 'missing', 'throws', '2'),
      [...books('1'), null, null, null, ...books('2')],
      {
        1: 'DATABASE_BUSY',
        3: 'INTERNAL_SERVER_ERROR',
      },
    ));

  test.each([
    'Book',
    { id: '1' },
    { __typename: 'Query' },
    { __typename: 'Room', floor: 1 },
    { __typename: 'Book' },
    { __typename: 'Book', id: null },
    { __typename: 'Book', id: { $ne: null } },
    { __typename: 'Book', isbn: 'isbn-1', id: ['1'] },
    { __typename: 'Shelf', room: 2, number: 3 },
    { __typename: 'Shelf', room: {}, number: 3 },
    { __typename: 'Shelf', room: null, number: 3 },
    { __typename: 'Shelf', room: [{ floor: 2 }], number: 3 },
  ])('the representation %j is one null', (bad) =>
    expectEntities([bad, ...books('1')], [null, ...books('1')], { 0: 'BAD_USER_INPUT' }),
  );

  test('obeys tokens and scopes, through an interface too', async () => {
    const r = ['Loan', 'Ledger', 'Item'].map((__typename) => ({ __typename, id: 'ledger' }));
    const [loan, ledger] = [{ __typename: 'Loan' }, { __typename: 'Ledger' }];
    await expectEntities(r, [null, null, null], {
      0: 'UNAUTHENTICATED',
      1: 'UNAUTHENTICATED',
      2: 'UNAUTHENTICATED',
    });
    await expectEntities(r, [loan, null, null], { 1: 'FORBIDDEN', 2: 'FORBIDDEN' }, await gateway.as('1'));
    await expectEntities(r, [loan, ledger, ledger], {}, await gateway.as('1', 'admin'));
  });

  test('one object can stand for two types', async () => {
    const r = [...books('shared'), { __typename: 'Loan', id: '1' }];
    await expectEntities(r, [...books('shared'), { __typename: 'Loan' }], {}, await gateway.as('1'));
  });
});

const other = {
  sdl: `
        extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable"])
        type Query { picks: [Book], author: Author, media: Media, motto: String @shareable, moved: String }
        type Book @key(fields: "isbn") { isbn: String!, stars: Int }
        type Author @key(fields: "id") { id: ID!, name: String @shareable }
        interface Media @key(fields: "id") { id: ID! }
        type Film implements Media @key(fields: "id") { id: ID! }`,
  resolvers: {
    Query: {
      picks: () => [{ isbn: 'isbn-1' }, { isbn: 'isbn-2' }],
      author: () => ({ id: '1', name: 'Owned' }),
      media: () => ({ __typename: 'Film', id: '1' }),
      motto: () => 'same',
      moved: () => 'theirs',
    },
    Book: { stars: () => 4 },
  },
};

describe('behind a router', () => {
  let router: Router;
  beforeAll(async () => {
    router = await startRouter(gateway.url, other);
  });
  afterAll(() => router.close());

  test("federation's directives do their work", async () => {
    const query =
      '{ picks { title } book(id: 3) { stars } author { greeting } featured { name } media { rating } motto moved }';
    const { data, errors } = await router.ask(query);
    expect({ data, errors }).toEqual({
      data: {
        picks: [{ title: 'Book 1' }, { title: 'Book 2' }],
        book: { stars: 4 },
        author: { greeting: 'Hello, Owned' },
        featured: { name: 'Provided' },
        media: { rating: 5 },
        motto: 'same',
        moved: 'ours',
      },
    });
    expect((await router.ask('{ internal }')).errors![0].message).toMatch(/Cannot query field/);
    expect(router.supergraphSdl).toMatch(/@owner\(team: "library"\)/);
    expect(router.supergraphSdl).toMatch(/@tag\(name: "partners"\)/);
  });
});

test("our error codes reach a router's client", async () => {
  // Hive Gateway 3.1 drops the root fields' errors of any subgraph that uses @requires.
  await using ours = await serve({ ...fixture, sdl: fixture.sdl.replace('@requires(fields: "name")', '') });
  const router = await startRouter(ours.url, other);
  const extensionsOf = async (query: string, headers?: any) =>
    (await router.ask(query, {}, headers)).errors?.[0].extensions;
  const member = await ours.as('1');
  const seen = await Promise.all([
    extensionsOf('mutation { lend }', member),
    extensionsOf('{ secret }', member),
    extensionsOf('{ secret }', { authorization: 'Bearer x' }),
  ]).finally(() => router.close());
  expect(seen).toMatchObject([
    { code: 'CONFLICT', currentRevision: 4 },
    { code: 'FORBIDDEN' },
    { code: 'UNAUTHENTICATED' },
  ]);
});

test('federated tracing is off unless switched on', async () => {
  const asked = ['{ book(id: 1) { title } }', {}, { 'apollo-federation-include-trace': 'ftv1' }] as const;
  expect((await gateway.ask(...asked)).extensions).toBeUndefined();
  await using traced = await serve({ ...fixture, options: { federatedTracing: true } });
  for (let i = 0; i < 4; i++)
    expect(atob((await traced.ask(...asked)).extensions.ftv1)).toMatch(/book.*title/s);
});

test('a gateway that is no subgraph keeps its SDL to itself', async () => {
  await using alone = await serve({ ...fixture, options: { subgraph: false } });
  expect((await alone.ask('{ _service { sdl } }')).error.code).toBe('GRAPHQL_VALIDATION_FAILED');
});

test('Apollo Server reports to nobody, whatever its variables say', async () => {
  // Left to itself, it would refuse to start with schema reporting on and no key.
  process.env.APOLLO_SCHEMA_REPORTING = 'true';
  await using started = await serve(fixture).finally(() => delete process.env.APOLLO_SCHEMA_REPORTING);
  expect((await started.ask('{ motto }')).data).toEqual({ motto: 'same' });
});
