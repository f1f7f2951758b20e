// Mercurius with Breakwater's batching written by hand, and none of its guards. It stands for the limit.
import {
  inOrderOf,
  inTransaction,
  POST,
  prepared,
  selectFeed,
  selectMembers,
  serve,
} from './mercurius-server.ts';
import { pointBalance } from './points.ts';

/** Gathers the calls of all requests while one batch runs. */
function batched(run: (keys: any[]) => Promise<unknown[]>) {
  let waiting: { key: unknown; resolve: (value: unknown) => void; reject: (error: unknown) => void }[] = [];
  let busy = false;
  const drain = async () => {
    const calls = waiting;
    waiting = [];
    try {
      (await run(calls.map(({ key }) => key))).forEach((value, i) => calls[i]!.resolve(value));
    } catch (error) {
      for (const call of calls) call.reject(error);
    }
    busy = waiting.length > 0;
    if (busy) setImmediate(() => void drain());
  };
  return (key: unknown) =>
    new Promise((resolve, reject) => {
      waiting.push({ key, resolve, reject });
      if (!busy) setImmediate(() => void drain());
      busy = true;
    });
}

const LIVE = 'where id = any($1) and deleted_at is null';
const selectPosts = prepared('posts', `select ${POST} from posts ${LIVE}`);
const lockPosts = prepared('lock', `select ${POST} from posts ${LIVE} order by id for no key update`);
const setViews = prepared(
  'set',
  `update posts set view_count = given.views, version = version + 1
   from unnest($1::bigint[], $2::int[]) as given(id, views) where posts.id = given.id`,
);

const distinct = (keys: any[]) => [...new Set(keys)];
const member = batched(async (ids) => inOrderOf(ids, await selectMembers([distinct(ids)])));
const post = batched(async (ids) => inOrderOf(ids, await selectPosts([distinct(ids)])));
const feed = batched(async (sizes) => {
  const nodes = await selectFeed([Math.max(...sizes)]);
  return sizes.map((size) => ({ nodes: nodes.slice(0, size) }));
});
const view = batched((ids) =>
  inTransaction(async (client) => {
    const rows = await lockPosts([distinct(ids)], client);
    const viewed = inOrderOf(ids, rows).map((row) => ({ ...row, viewCount: ++row.viewCount }));
    await setViews([rows.map(({ id }) => id), rows.map(({ viewCount }) => viewCount)], client);
    return viewed;
  }),
);

await serve({
  Query: {
    me: (_, __, { callerId }) => member(callerId),
    post: (_, { id }) => post(id),
    posts: (_, { first }) => feed(first),
  },
  Mutation: { viewPost: (_, { id }) => view(id) },
  Member: { pointBalance },
  Post: { author: ({ authorId }) => member(authorId) },
});
