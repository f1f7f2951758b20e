import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startTestApp } from 'breakwater/testing';
import { Show } from '../datasources/database/show.ts';

const TAKE_SEAT = 'mutation ($showId: ID!) { takeSeats(showId: $showId, count: 1) { seatsLeft } }';

await test('a rush takes each seat once, and an outage of pricing costs only the price', async (t) => {
  const app = await startTestApp();
  t.after(() => app.stop());
  const { id: showId } = await app.db.unitOfWork((tx) => tx.create(Show, { title: 'Matinee', seatsLeft: 5 }));

  const takeSeat = (as: string) => app.request(TAKE_SEAT, { as, variables: { showId } });
  const answers = await Promise.all(Array.from({ length: 8 }, (_, i) => takeSeat(`caller-${i}`)));
  assert.equal(answers.filter(({ code }) => code === 'SOLD_OUT').length, 3);

  app.sandbox.inject('pricing', { kind: 'dead' });
  const { data, code } = await app.request(`{ show(id: ${showId}) { seatsLeft price } }`);
  assert.deepEqual(data, { show: { seatsLeft: 0, price: null } });
  assert.equal(code, 'UPSTREAM_UNAVAILABLE');
});
