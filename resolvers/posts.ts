import { notFound } from 'breakwater';
import { Like } from '../datasources/database/like.ts';
import { Member } from '../datasources/database/member.ts';
import { Post, postEdits } from '../datasources/database/post.ts';
import { requiredText } from './checked-text.ts';
import { assertCallerIs, callingMember } from './membership.ts';
import { sanitizedBody } from './post-body.ts';
import type { Resolvers } from './types.generated.ts';

const checkedTitle = (title: string): string => requiredText('title', title, 1000);

export const resolvers: Resolvers = {
  Query: {
    post: (_, { id }, { db }) => db.get(Post, id),
    posts: (_, { first, after }, { db }) => db.page(Post, { direction: 'desc', first, after }),
  },

  Mutation: {
    async createPost(_, { title, body }, context) {
      const author = await callingMember(context);
      const values = { author: author.id, title: checkedTitle(title), body: sanitizedBody(body) };
      return context.db.unitOfWork((tx) => tx.create(Post, values));
    },

    async editPost(_, { id, expectedRevision, title, body }, context) {
      await callingMember(context);
      const edit = {
        title: title == null ? undefined : checkedTitle(title),
        body: body == null ? undefined : sanitizedBody(body),
      };
      return context.db.update(Post, id, (post) => {
        assertCallerIs(post.author.id, context);
        postEdits.apply(post, expectedRevision, edit);
      });
    },

    async deletePost(_, { id, expectedRevision }, context) {
      await callingMember(context);
      const deleted = await context.db.update(Post, id, (post) => {
        assertCallerIs(post.author.id, context);
        postEdits.assertUnedited(post, expectedRevision);
        post.deletedAt = new Date();
      });
      return deleted.id;
    },

    viewPost: (_, { id }, { db }) =>
      db.update(Post, id, (post) => {
        post.viewCount += 1;
      }),

    async likePost(_, { id }, context) {
      const member = await callingMember(context);
      return context.db.unitOfWork(async (tx) => {
        const post = await tx.lock(Post, id);
        if (!post) throw notFound('Post');
        if (await tx.insertIfAbsent(Like, { post: post.id, member: member.id })) post.likeCount += 1;
        return post;
      });
    },

    async unlikePost(_, { id }, context) {
      const member = await callingMember(context);
      return context.db.unitOfWork(async (tx) => {
        const post = await tx.lock(Post, id);
        if (!post) throw notFound('Post');
        const like = await tx.lock(Like, [post.id, member.id]);
        if (like) {
          tx.remove(like);
          post.likeCount -= 1;
        }
        return post;
      });
    },
  },

  Post: {
    __resolveReference: ({ id }, { db }) => db.get(Post, id),
    author: (post, _, { db }) => db.getOrFail(Member, post.author.id),
  },
};
