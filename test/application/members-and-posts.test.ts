import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { Application } from '../../src/app/application.ts';
import { startReferenceApp } from '../support/application.ts';
import { type GraphqlClient, graphqlClient, signUp, tokenFor } from '../support/graphql-client.ts';

const SIGN_UP =
  'mutation ($name: String!, $code: String!) { signUp(name: $name, identityCode: $code) { id name } }';
const CREATE =
  'mutation ($title: String!, $body: String!) { createPost(title: $title, body: $body) { id title body revision } }';
const EDIT = `mutation ($id: ID!, $seen: Int!, $title: String, $body: String) {
  editPost(id: $id, expectedRevision: $seen, title: $title, body: $body) { title body revision } }`;
const DELETE = 'mutation ($id: ID!, $seen: Int!) { deletePost(id: $id, expectedRevision: $seen) }';
const act = (name: string) =>
  `mutation ($id: ID!) { post: ${name}(id: $id) { viewCount likeCount revision } }`;

let app: Application;
let anyone: GraphqlClient, author: GraphqlClient, reader: GraphqlClient, stranger: GraphqlClient;
const as = async (id: string) => graphqlClient(app.gateway.url, await tokenFor(id));
const create = async (title = 'Title', body = 'Body') =>
  (await author(CREATE, { title, body })).data.createPost;

beforeAll(async () => {
  app = await startReferenceApp();
  anyone = graphqlClient(app.gateway.url);
  [author, reader] = await Promise.all([
    signUp(app.gateway.url, 'author'),
    signUp(app.gateway.url, 'reader'),
  ]);
  stranger = await as('stranger');
});
afterAll(() => app.stop());

describe('members', () => {
  test('signing up needs the right code, and a second time changes nothing', async () => {
    const client = await as('urn:x:1/한글 50%');
    expect((await client(SIGN_UP, { name: 'First', code: '000000' })).code).toBe('BAD_USER_INPUT');
    expect((await client('{ me { id } }')).data).toEqual({ me: null });

    const answers = await Promise.all(
      ['First', 'Second'].map((name) => client(SIGN_UP, { name, code: '123456' })),
    );
    expect(answers[1]?.data).toEqual(answers[0]?.data);
    expect((await client(SIGN_UP, { name: 'Third', code: '123456' })).data).toEqual(answers[0]?.data);
    expect((await client('{ me { pointBalance } }')).data).toEqual({ me: { pointBalance: 10_000 } });
  });

  test("a point balance is its member's alone", async () => {
    const { id } = await create();
    const ask = `{ post(id: ${id}) { author { name pointBalance } } }`;
    const data = { post: { author: { name: 'Member author', pointBalance: null } } };
    expect(await reader(ask)).toMatchObject({ data, code: 'FORBIDDEN' });
    expect(await anyone(ask)).toMatchObject({ data, code: 'UNAUTHENTICATED' });
  });

  test.each(['unknown-to-points', '..'])('the balance of %s is NOT_FOUND, beside the rest', async (id) => {
    const client = await signUp(app.gateway.url, id);
    expect(await client('{ me { id pointBalance } }')).toMatchObject({
      data: { me: { id, pointBalance: null } },
      code: 'NOT_FOUND',
    });
  });
});

describe('posts', () => {
  test('a title comes back as typed, and a body without anything that runs', async () => {
    const title = `<b>한글 🙂</b> & ' " \\ ?`;
    const body =
      '<p onclick="x()">Hi<script>x()</script><a href="javascript:x()">a</a><img src=x onerror=x()></p>';
    const post = await create(title, body);
    expect(post).toMatchObject({ title, body: '<p>Hi<a>a</a><img src="x" /></p>', revision: 1 });
    expect(
      (await author(EDIT, { id: post.id, seen: 1, body: '<script>x()</script>ok' })).data.editPost.body,
    ).toBe('ok');
  });

  test.each([
    ['title', { title: ' ', body: '' }],
    ['title', { title: 'x'.repeat(1001), body: '' }],
    ['title', { title: 'nul\0', body: '' }],
    ['body', { title: 'Title', body: 'x'.repeat(500_001) }],
    ['body', { title: 'Title', body: '<div>'.repeat(50_000) }],
  ])('a bad %s is named', async (field, variables) => {
    expect((await author(CREATE, variables)).errors).toMatchObject([
      { extensions: { code: 'BAD_USER_INPUT', field } },
    ]);
  });

  test('only members write, and only its author edits or deletes a post', async () => {
    const { id } = await create();
    const variables = { id, seen: 1, title: 'Mine', body: '' };
    for (const mutation of [CREATE, EDIT, DELETE, act('likePost'), act('unlikePost')]) {
      expect((await anyone(mutation, variables)).code).toBe('UNAUTHENTICATED');
      expect((await stranger(mutation, variables)).code).toBe('FORBIDDEN');
    }
    for (const mutation of [EDIT, DELETE]) expect((await reader(mutation, variables)).code).toBe('FORBIDDEN');
  });

  test('edits of different fields merge, and a stale one says where the post is', async () => {
    const { id } = await create();
    await author(EDIT, { id, seen: 1, title: 'New title' });
    const merged = await author(EDIT, { id, seen: 1, body: 'New body', title: null });
    expect(merged.data.editPost).toEqual({ title: 'New title', body: 'New body', revision: 3 });
    const stale = await author(EDIT, { id, seen: 1, title: 'Stale' });
    expect(stale.errors).toMatchObject([{ extensions: { code: 'CONFLICT', currentRevision: 3 } }]);
  });

  test('liking and unliking twice count once, and leave the revision alone', async () => {
    const { id } = await create();
    const counts = [];
    for (const name of ['likePost', 'likePost', 'unlikePost', 'unlikePost', 'likePost']) {
      const { post } = (await reader(act(name), { id })).data;
      counts.push([post.likeCount, post.revision]);
    }
    expect(counts).toEqual([1, 1, 0, 0, 1].map((likes) => [likes, 1]));
  });

  test('a deleted post, or an id of any shape, is null to queries and NOT_FOUND to mutations', async () => {
    const { id: deleted } = await create();
    expect((await author(DELETE, { id: deleted, seen: 1 })).data).toEqual({ deletePost: deleted });
    for (const id of [deleted, '', 'x', '-1', '9'.repeat(30), '\0']) {
      expect(await anyone('query ($id: ID!) { post(id: $id) { id } }', { id })).toMatchObject({
        data: { post: null },
        errors: undefined,
      });
      for (const mutation of [EDIT, DELETE, act('viewPost'), act('likePost'), act('unlikePost')]) {
        expect((await author(mutation, { id, seen: 1, title: 'Late' })).code).toBe('NOT_FOUND');
      }
    }
    expect((await anyone('{ posts { nodes { id } } }')).data.posts.nodes).not.toContainEqual({ id: deleted });
  });

  test('the feed is newest first, stays in place while posts arrive, and costs two queries', async () => {
    const FEED =
      'query ($after: String) { posts(first: 3, after: $after) { nodes { title author { id } } pageInfo { endCursor } } }';
    for (const title of 'abcdef') await (title < 'd' ? author : reader)(CREATE, { title, body: '' });
    const first = (await anyone(FEED)).data.posts;
    await create('newer');

    const batches: number[] = [];
    const stop = app.runtime.events.on('database.batch', ({ size }) => batches.push(size));
    const second = (await anyone(FEED, { after: first.pageInfo.endCursor })).data.posts;
    stop();
    expect([...first.nodes, ...second.nodes].map(({ title }) => title).join('')).toBe('fedcba');
    expect(batches).toEqual([1, 3]);
    expect((await anyone('{ posts(first: 101) { nodes { id } } }')).code).toBe('BAD_USER_INPUT');
  });
});
