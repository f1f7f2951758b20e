import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';

let project: LinkedProject;

beforeAll(async () => {
  project = await linkedProject();
  project.write(
    'datasources/partner.ts',
    `import { idempotentWrite, read, upstream } from 'breakwater';
    export const holds = new Map<string, { reference: string; status: 'PENDING' | 'RELEASED' }>();
    type Named = { reference: string };
    export const partner = upstream('partner', {
      operations: {
        hold: idempotentWrite(async ({ reference }: Named) => holds.set(reference, { reference, status: 'PENDING' }).get(reference)!),
        find: read(async ({ reference }: Named) => holds.get(reference) ?? null),
        release: idempotentWrite(async ({ reference }: Named) => void holds.set(reference, { reference, status: 'RELEASED' })),
      },
    });`,
  );
  project.write(
    'workflows/rent.ts',
    `import { BreakwaterError, signal, workflow } from 'breakwater';
    import { partner } from '../datasources/partner.ts';
    export const settled = signal<{ paid: boolean }>('settled');
    export const rent = workflow('rent', async (run, basket: { titles: string[] }) => {
      const order = await run.transaction('reserve', {
        run: async (tx) => ({ at: new Date(0), copies: await tx.query<{ title: string }>('select unnest($1::text[]) as title', [basket.titles]) }),
        undo: (tx, order) => tx.query('select $1::int', [order.copies.length]),
      });
      const held = await Promise.all(order.copies.map(({ title }) => {
        const reference = run.id + title;
        return run.call('hold ' + title, {
          run: () => partner.hold({ reference }),
          confirm: () => partner.find({ reference }),
          undo: (hold) => partner.release({ reference: hold?.reference ?? reference }),
        });
      }));
      const payment = await run.waitFor('payment', settled, { key: run.id, timeout: '30m' });
      if (!payment?.paid) throw new BreakwaterError('UNPAID', 'The payment was not completed.');
      for (const day of [1, 2, 3]) await run.sleep('day ' + day, '1d');
      return run.step('look', () => ({ at: order.at, statuses: held.map(({ status }) => status) }));
    });`,
  );
});
afterAll(() => project.remove());

it("is tested by breakwater/testing's time, signals, crashes and subscriptions", async () => {
  project.write(
    'try.ts',
    `import { startTestApp } from 'breakwater/testing';
    import { Show } from './datasources/database/show.ts';
    import { holds } from './datasources/partner.ts';
    import { rent, settled } from './workflows/rent.ts';
    await using app = await startTestApp();
    const ending = async (id: string) => {
      const { status, failure } = (await rent.get(app.db, id))!;
      return [status, failure?.reason, ...['a', 'b'].map((title) => holds.get(id + title)?.status)].join();
    };

    const id = await app.db.unitOfWork((tx) => rent.enqueue(tx, { titles: ['a', 'b'] }));
    await app.signal(settled, id, { paid: true });
    await app.skipTime('1d');
    console.log(await ending(id));
    await app.skipTime('2d');
    console.log(await ending(id));

    for (const fate of ['paid', 'unpaid', 'cancelled']) {
      const endings = await app.crashAtEveryPoint(async () => {
        const { id } = await rent.start(app.db, { titles: ['a', 'b'] });
        await app.skipTime('1m');
        if (fate === 'paid') await app.signal(settled, id, { paid: true });
        if (fate === 'cancelled') await rent.cancel(app.db, id);
        await app.skipTime('4d');
        return ending(id);
      });
      console.log(endings.length > 8, ...new Set(endings.map(({ ending }) => ending)));
    }

    const show = await app.db.unitOfWork((tx) => tx.create(Show, { title: 'Matinee', seatsLeft: 2 }));
    const watch = 'subscription { seats(id: ' + show.id + ') { seatsLeft } }';
    for await (const { code } of app.subscribe(watch)) console.log(code);
    for await (const { data } of app.subscribe(watch, { as: 'member-1' })) {
      console.log(data.seats.seatsLeft);
      if (data.seats.seatsLeft === 1) break;
      await app.db.update(Show, show.id, (show) => void (show.seatsLeft -= 1));
    }
    await app.subscribe(watch, { as: 'member-1' }).next();`,
  );
  project.write('schema/seats.graphql', 'type Subscription { seats(id: ID!): Show }');
  project.write(
    'resolvers/seats.ts',
    `import { Show } from '../datasources/database/show.ts';
    export const resolvers = {
      Subscription: { seats: { subscribe: (_, { id }, { db }) => db.watch(Show, id), resolve: (show) => show } },
    };`,
  );
  expect((await succeeds(project.node('try.ts'))).trim().split('\n')).toEqual([
    'pending,,PENDING,PENDING',
    'done,,PENDING,PENDING',
    'true done,,PENDING,PENDING',
    'true undone,UNPAID,RELEASED,RELEASED',
    'true undone,cancelled,RELEASED,RELEASED',
    'UNAUTHENTICATED',
    '2',
    '1',
  ]);
});

it('infers its types', async () => {
  project.write(
    'types.ts',
    `import { type Db, defineEntity, p, signal, type Transaction, workflow } from 'breakwater';
    import { partner } from './datasources/partner.ts';
    import { rent, settled } from './workflows/rent.ts';
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
    const is = <Expected>() => <Actual>(_: Actual, ...__: Same<Actual, Expected> extends true ? [] : [never]) => {};
    declare const [db, tx]: [Db, Transaction];
    const Book = defineEntity({ name: 'Book', properties: { id: p.integer().primary(), title: p.text() } });

    const answer = await rent.start(db, { titles: [] }, { id: 'one' });
    is<'pending' | 'done' | 'undone'>()(answer.status);
    if (answer.status === 'done') is<{ at: Date; statuses: ('PENDING' | 'RELEASED')[] }>()(answer.result);
    if (answer.status === 'undone') is<string>()(answer.failure.reason);
    is<Date | undefined>()((await rent.get(db, 'one'))?.result?.at);
    is<string>()(rent.enqueue(tx, { titles: [] }));
    // @ts-expect-error
    await rent.start(db, { titles: [5] });
    // @ts-expect-error
    settled.send(tx, 'key', { paid: 'yes' });

    const rung = signal('rung');
    rung.send(tx, 'key');
    const plain = workflow('plain', async (run) => {
      is<{ paid: boolean }>()(await run.waitFor('a', settled, { key: 'k' }));
      is<{ paid: boolean } | null>()(await run.waitFor('b', settled, { key: 'k', timeout: '1h' }));
      is<true | null>()(await run.waitFor('rung', rung, { key: 'k', timeout: '1h' }));
      is<Date>()((await run.child('c', rent, { titles: [] })).at);
      const hold = () => partner.hold({ reference: 'r' });
      is<string | undefined>()((await run.call('d', hold))?.reference);
      // @ts-expect-error
      is<string>()((await run.call('d', hold)).reference);
      is<string>()((await run.call('d', { run: hold, confirm: async () => null, undo() {} })).reference);
      is<number>()(await run.transaction('e', () => 5 as number));
      const book = await run.transaction('f', {
        run: (tx) => tx.create(Book, { title: 'Emma' }),
        undo: (_, book, { failure }) => is<string>()(book.title + failure.reason),
      });
      is<number>()(book.id);
      is<string | undefined>()((await run.step('g', ({ db }) => db.get(Book, book.id)))?.title);
      const own = await run.call('h', {
        async run() {
          const outcome = await partner.hold({ reference: 'r' });
          return outcome.kind === 'done' && outcome.value.status === 'RELEASED' ? { kind: 'refused', reason: 'gone' } : outcome;
        },
        undo: (hold) => is<string | undefined>()(hold?.reference),
      });
      is<string | undefined>()(own?.reference);
      // @ts-expect-error
      await run.call('i', { run: () => partner.hold({ reference: 'r' }), confirm: async () => 5 });
      // @ts-expect-error
      await run.child('j', rent, {});
      // @ts-expect-error
      await run.sleep('k', 'soon');
    });
    await plain.start(db);
    workflow('parent', (run) => run.child('plain', plain));`,
  );
  const compilerOptions = { typeRoots: [join(ROOT, 'node_modules/@types')] };
  project.write(
    'check.json',
    JSON.stringify({ extends: join(ROOT, 'tsconfig.json'), compilerOptions, include: ['types.ts'] }),
  );
  expect(await project.node('node_modules/typescript/bin/tsc', '-p', 'check.json')).toEqual({
    code: 0,
    output: '',
  });
});
