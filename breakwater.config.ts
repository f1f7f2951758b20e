import { defineConfig } from 'breakwater';
import { Member } from './datasources/database/member.ts';
import { Post } from './datasources/database/post.ts';

export default defineConfig({
  demo: {
    caller: { id: 'demo', scopes: ['admin'] },
    operation: 'mutation { viewPost(id: 1) { title viewCount author { name pointBalance } } }',
    seed: (db) =>
      db.unitOfWork((tx) => {
        const author = tx.create(Member, { id: 'demo', name: 'Demo member' });
        tx.create(Post, {
          author,
          title: 'No update is lost',
          body: '<p>View this from many clients at once.</p>',
        });
        tx.create(Post, {
          author,
          title: 'No money moves twice',
          body: '<p>Order while payments is down.</p>',
        });
      }),
  },
});
