import { defineEntity, p } from 'breakwater';
import { Member } from './member.ts';
import { Post } from './post.ts';

export const Like = defineEntity({
  name: 'Like',
  tableName: 'likes',
  properties: {
    post: () => p.manyToOne(Post).primary(),
    member: () => p.manyToOne(Member).primary(),
  },
});
