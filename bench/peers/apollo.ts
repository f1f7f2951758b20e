// Apollo Server and MikroORM as they come, with the ORM's dataloader and two optimistic retries at 100 ± 50 ms.
import { setTimeout } from 'node:timers/promises';
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { DataloaderType, defineEntity, MikroORM, OptimisticLockError, p } from '@mikro-orm/postgresql';
import { callerId } from './caller.ts';
import { pointBalance } from './points.ts';
import { schema } from './schema.ts';

const Member = defineEntity({
  name: 'Member',
  tableName: 'members',
  properties: { id: p.text().primary(), name: p.text() },
});

const Post = defineEntity({
  name: 'Post',
  tableName: 'posts',
  filters: { notDeleted: { name: 'notDeleted', cond: { deletedAt: null }, default: true } },
  properties: {
    id: p.bigint('string').primary(),
    author: () => p.manyToOne(Member).ref(),
    title: p.text(),
    body: p.text(),
    viewCount: p.integer(),
    likeCount: p.integer(),
    revision: p.integer(),
    deletedAt: p.datetime().nullable(),
    version: p.integer().version(),
  },
});

const orm = await MikroORM.init({
  clientUrl: process.env.DATABASE_URL,
  entities: [Member, Post],
  dataloader: DataloaderType.ALL,
  pool: { max: 10 },
});

async function viewPost(id: string, retries = 2) {
  try {
    const em = orm.em.fork();
    const post = await em.findOneOrFail(Post, id);
    post.viewCount += 1;
    await em.flush();
    return post;
  } catch (error) {
    if (!(error instanceof OptimisticLockError) || retries === 0) throw error;
    await setTimeout(50 + 100 * Math.random());
    return viewPost(id, retries - 1);
  }
}

const server = new ApolloServer({
  typeDefs: schema,
  resolvers: {
    Query: {
      me: (_, __, { em, callerId }: any) => em.findOne(Member, callerId),
      post: (_, { id }, { em }: any) => em.findOne(Post, id),
      posts: async (_, { first }, { em }: any) => ({
        nodes: await em.find(Post, {}, { orderBy: { id: 'desc' }, limit: first }),
      }),
    },
    Mutation: { viewPost: (_, { id }) => viewPost(id) },
    Member: { pointBalance },
    Post: { author: (post) => post.author.load() },
  },
});

await startStandaloneServer(server, {
  listen: { host: '127.0.0.1', port: Number(process.env.PORT) },
  context: async ({ req }) => ({ em: orm.em.fork(), callerId: callerId(req.headers.authorization) }),
});
