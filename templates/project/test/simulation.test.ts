import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate } from 'breakwater/testing';
import { Show } from '../datasources/database/show.ts';

const SEATS = 3;

// Each history runs a few of the actions, some at once, under crashes and lost answers. Add an action for each new mutation.
await test('no seat is sold twice, whatever fails', async () => {
  let confirmed = 0;
  await simulate({
    histories: 30,
    async setup(app) {
      confirmed = 0;
      await app.db.unitOfWork((tx) => tx.create(Show, { title: 'Matinee', seatsLeft: SEATS }));
    },
    actions: {
      async takeSeat(app, n) {
        const answer = await app.request('mutation { takeSeats(showId: 1, count: 1) { price } }', {
          as: `caller-${n}`,
        });
        if (answer.data?.takeSeats) confirmed += 1;
      },
    },
    async check(app) {
      const { seatsLeft } = await app.db.getOrFail(Show, '1');
      // A crash can lose the answer to a request that has taken its seat, so more may be taken than were confirmed.
      assert.ok(
        seatsLeft >= 0 && confirmed <= SEATS - seatsLeft,
        `${confirmed} confirmed, ${seatsLeft} left.`,
      );
    },
  });
});
