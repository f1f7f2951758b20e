import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { read, unwrap, upstream, write } from 'breakwater';
import { billingTask, later } from './billing-task.ts';
import { bank, credit, Meter, useBilling, world } from './billing.ts';

const seen: string[] = [];
const server = createServer(({ method, headers }, response) => {
  seen.push(`${method} ${headers.authorization}`);
  response.setHeader('content-type', 'application/json').end('{}');
});
const environment: Record<string, string> = {};
beforeAll(async () => {
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  environment.BOOKS_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => void server.close());

/** Its token is good for one call, and each new one is fetched by a write and stored by a commit. */
const books = upstream('books', {
  async auth(): Promise<Record<string, string>> {
    const { db } = suite.app;
    unwrap(await bank.post({ refresh: (await db.getOrFail(Meter, 4)).credit }));
    return { authorization: `token-${(await credit(db, 4, 1)).credit}` };
  },
  operations: { look: read('GET /entries'), enter: write('POST /entries') },
});
const job = billingTask('job', () => suite);
const suite = useBilling({ workflows: [job.definition], upstreams: [books], environment });

it("what an upstream's auth reads, writes and commits is no part of the task", async () => {
  const outcomes = await job.play(async (db, { attempt }) => {
    await books.look();
    unwrap(await books.enter());
    if (attempt === 1) throw later();
    await credit(db, 1, 1);
    await books.look();
  });
  expect([outcomes, await suite.credits()]).toEqual(['retrying done', [1, 0, 0, 4]]);
  expect(seen).toEqual(['GET token-1', 'POST token-2', 'GET token-3', 'GET token-4']);
  expect(world.letters).toHaveLength(4);
});
