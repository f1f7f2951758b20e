import { defineEntity, type FieldRevisions, type InferEntity, p, trackEdits } from 'breakwater';
import { Member } from './member.ts';

export const Post = defineEntity({
  name: 'Post',
  tableName: 'posts',
  filters: { notDeleted: { name: 'notDeleted', cond: { deletedAt: null }, default: true } },
  properties: {
    // Rises with time, so the key alone gives "newest first".
    id: p.bigint('string').primary(),
    author: () => p.manyToOne(Member),
    title: p.text(),
    body: p.text(),
    viewCount: p.integer().default(0),
    likeCount: p.integer().default(0),
    revision: p.integer().default(1),
    fieldRevisions: p.json<FieldRevisions>().nullable(),
    deletedAt: p.datetime().nullable(),
    version: p.integer().version(),
  },
});

export type Post = InferEntity<typeof Post>;

export const postEdits = trackEdits(Post, ['title', 'body']);
