import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pLimit from 'p-limit';
import { graphqlClient, signUp } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { type Replica, startReplica } from '../support/replica.ts';

const VIEWS = 3000;
const LIKES = 60;

describeOnPostgres('two replicas, started together on an empty database', () => {
  describe.each(['10', '1'])('with pools of %s', (DATABASE_POOL_SIZE) => {
    let database: TestDatabase;
    let replicas: Replica[] = [];
    beforeAll(async () => {
      database = await createTestDatabase();
      replicas = await Promise.all(
        [0, 1].map(() => startReplica({ DATABASE_URL: database.url, DATABASE_POOL_SIZE })),
      );
    });
    afterAll(async () => {
      await Promise.all(replicas.map((replica) => replica.stop()));
      await database.drop();
    });

    test('count every view and like of one post from 64 clients, and fail none', async () => {
      const urlFor = (i: number) => replicas[i % 2]!.url;
      const author = await signUp(urlFor(0), 'author');
      const fans = await pLimit(10).map(Array.from({ length: LIKES }), (_, i) =>
        signUp(urlFor(i), `fan-${i}`),
      );
      const { id } = (await author('mutation { createPost(title: "First", body: "") { id } }')).data
        .createPost;
      const edit = (title: string) =>
        author(`mutation { editPost(id: ${id}, expectedRevision: 1, title: "${title}") { revision } }`);

      const requests = Array.from({ length: VIEWS }).flatMap((_, i) => [
        () => graphqlClient(urlFor(i))(`mutation { viewPost(id: ${id}) { viewCount } }`),
        ...(i % (VIEWS / LIKES) === 0
          ? [() => fans.pop()!(`mutation { likePost(id: ${id}) { likeCount } }`)]
          : []),
        ...(i === VIEWS / 2 ? [() => edit('Second')] : []),
      ]);
      const answers = await pLimit(64).map(requests, (send) => send());

      expect(answers.flatMap(({ errors }) => errors ?? [])).toEqual([]);
      const counts = (field: string, name: string) =>
        answers.flatMap(({ data }) => data[field]?.[name] ?? []).sort((a, b) => a - b);
      const upTo = (length: number) => Array.from({ length }, (_, i) => i + 1);
      expect(counts('viewPost', 'viewCount')).toEqual(upTo(VIEWS));
      expect(counts('likePost', 'likeCount')).toEqual(upTo(LIKES));

      const conflict = [{ extensions: { code: 'CONFLICT', currentRevision: 2 } }];
      expect((await edit('Stale')).errors).toMatchObject(conflict);
      expect((await author(`mutation { deletePost(id: ${id}, expectedRevision: 1) }`)).errors).toMatchObject(
        conflict,
      );
      expect(await database.sql('select title, view_count, like_count, deleted_at from posts')).toEqual([
        { title: 'Second', view_count: VIEWS, like_count: LIKES, deleted_at: null },
      ]);
    });
  });
});
