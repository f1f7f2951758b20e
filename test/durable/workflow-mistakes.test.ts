import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { get as getSecurely } from 'node:https';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { StepFailure, workflow, type WorkflowRun } from 'breakwater';
import Stripe from 'stripe';
import { request } from 'undici';
import { Member } from '../../datasources/database/member.ts';
import { Post } from '../../datasources/database/post.ts';
import { Product } from '../../datasources/database/product.ts';
import { guardStrayCalls } from '../../src/upstream/stray-call-guard.ts';
import { until } from '../support/until.ts';
import { gate } from './engine.ts';
import { bankA, bankB, logged, returned, useLibrary } from './generated/library.ts';

const lend = (body: (run: WorkflowRun, input: any) => Promise<unknown>) => workflow('lend', body);
const { suite, open, log } = useLibrary({ entities: [Post] });
const problems = ({ parked }: { parked: { problem: string }[] }) => parked.map(({ problem }) => problem);

describe('a network request in the body', () => {
  let [requests, port, unguard] = [0, 0, () => {}];
  const server = createServer((_, response) => ((requests += 1), response.end('{}')));
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    port = (server.address() as AddressInfo).port;
    unguard = guardStrayCalls();
  });
  afterAll(() => (unguard(), server.closeAllConnections(), server.close()));
  const stripe = () =>
    new Stripe('sk_test_1', { host: '127.0.0.1', port, protocol: 'http', maxNetworkRetries: 0 });
  const senders: [string, () => unknown][] = [
    ["Stripe's SDK", () => stripe().charges.create({ amount: 1 })],
    ['node:http', () => once(get(`http://127.0.0.1:${port}`), 'response')],
    ['node:https', () => once(getSecurely(`https://127.0.0.1:${port}`), 'response')],
    ['undici', () => request(`http://127.0.0.1:${port}`)],
  ];

  it.each(senders)('is not sent by %s, and parks the run even if the error is caught', async (_, send) => {
    const rent = lend(async (run) => {
      await run.transaction('reserve', logged('reserve'));
      await Promise.resolve()
        .then(send)
        .catch(() => {});
    });
    const library = await open([rent]);
    const { id } = await library.start();
    await until(async () => (await suite.statusOf(id)) === 'parked');
    expect([problems(library), requests]).toEqual([[expect.stringMatching(/workflow's body.*run.call/)], 0]);
  });

  it('is sent from a step', async () => {
    const library = await open([lend((run) => run.step('look', () => senders[0]![1]()))]);
    expect([await library.start(), requests]).toMatchObject([{ status: 'done' }, 1]);
  });
});

describe('a body that returns before a step has finished', () => {
  it('parks before anything is done, and goes on once its code awaits the steps', async () => {
    let awaits = false;
    const rent = lend(async (run, titles: string[]) => {
      const pay = async (title: string) => {
        await run.transaction(`debit ${title}`, logged(title));
        await run.call(`pay ${title}`, bankA.payment(title));
      };
      if (awaits) await Promise.all(titles.map(pay));
      else titles.forEach((title) => void pay(title));
    });
    const library = await open([rent]);
    const { id } = await library.start(['a', 'b']);
    expect([problems(library), await log()]).toEqual([
      [expect.stringMatching(/before its step 'debit a'/)],
      [],
    ]);
    await library.say();
    expect(await suite.statusOf(id)).toBe('parked');

    awaits = true;
    await library.say();
    expect([await suite.statusOf(id), bankA.standing().sort()]).toEqual(['done', ['a', 'b']]);
  });

  it.each(['loses the answer', 'loses the request'] as const)(
    'settles a call that %s and a race, parks, and undoes both payments on a cancel',
    async (conduct) => {
      const rent = lend(async (run) => {
        const first = run.call('first', bankA.payment('fee', conduct));
        if (!(await Promise.race([first, run.sleep('patience', 0)])))
          await run.call('second', bankB.payment('fee'));
      });
      const library = await open([rent]);
      const { id } = await library.start();
      await library.skip('5s');
      expect(problems(library)).toEqual([expect.stringMatching(/its step 'first'.*`deadline`/)]);
      expect([bankA.standing(), bankB.standing()]).toEqual([['fee'], ['fee']]);
      expect(await library.cancel(id)).toMatchObject({ status: 'undone' });
      expect([bankA.standing(), bankB.standing()]).toEqual([[], []]);
    },
  );

  it.each(['step', 'transaction'] as const)('parks for a %s that is still running', async (kind) => {
    const slow = gate();
    const rent = lend(async (run) => {
      await run.transaction('reserve', logged('reserve'));
      void run[kind]('slow', () => slow.pass());
      await run.step('other', () => slow.reached);
      setImmediate(slow.open);
    });
    const library = await open([rent]);
    await library.start();
    expect(problems(library)).toEqual([expect.stringMatching(/its step 'slow'/)]);
  });
});

describe("a call's deadline", () => {
  const rent = (first: object) =>
    lend(async (run) => {
      const error = await run.call('first', { ...first, deadline: '30s' } as never).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error) await run.call('second', bankB.payment('fee'));
      return error instanceof StepFailure ? error.reason : 'in time';
    });
  const books = () => [bankA.standing(), bankB.standing()];

  it('changes nothing for a call that is done in time', async () => {
    const library = await open([rent(bankA.payment('fee', 'loses the answer'))]);
    const { id } = await library.start();
    await library.skip('1m');
    expect([await library.get(id), books()]).toMatchObject([{ result: 'in time' }, [['fee'], []]]);
  });

  it('gives up on a provider that is down, and never sends to it later', async () => {
    bankA.down = true;
    const library = await open([rent(bankA.payment('fee'))]);
    const { id } = await library.start();
    await library.skip('25s');
    expect(await library.get(id)).toMatchObject({ status: 'pending' });
    await library.skip('5s');
    expect(await library.get(id)).toMatchObject({ result: 'deadline' });
    bankA.down = false;
    await library.skip('1m');
    expect(books()).toEqual([[], ['fee']]);
  });

  it.each([
    ['loses the answer', false],
    ['loses the request', false],
    ['loses the answer', true],
    ['loses the request', true],
  ] as const)(
    'first settles and undoes a write that %s (plain: %s), through a crash at any point',
    async (conduct, plain) => {
      const library = await open([
        rent({ ...bankA.payment('fee', conduct, { plain }), confirmAfter: '40s', giveUpAfter: '40s' }),
      ]);
      const endings = await library.durable.testDriver.crashAtEveryPoint(async (point) => {
        for (const bank of [bankA, bankB]) bank.reset();
        await suite.sql('delete from breakwater.run');
        const { id } = await library.start();
        await library.skip('3m');
        const { result } = await library.get(id);
        // A crash leads to an early look, which may find the write in time.
        expect(books()).toEqual(result === 'deadline' || point === 0 ? [[], ['fee']] : [['fee'], []]);
        return result;
      });
      expect(endings.filter(({ ending }) => ending === 'deadline').length).toBeGreaterThan(3);
    },
  );

  it('lets a write that is in flight end, and then undoes it', async () => {
    const slow = gate();
    const { run, ...rest } = bankA.payment('fee');
    const library = await open([rent({ ...rest, run: async () => [await run(), await slow.pass()][0] })]);
    const started = library.start();
    await slow.reached;
    await library.skip('31s');
    expect(books()).toEqual([['fee'], []]);
    slow.open();
    expect([await started, books()]).toMatchObject([{ result: 'deadline' }, [[], ['fee']]]);
  });
});

describe('a further wait for the same signal and key', () => {
  const wait = (run: WorkflowRun, day: number) => run.waitFor(`book ${day}`, returned, { key: 'k' });

  it.each([
    ['is still open', (run: WorkflowRun) => Promise.race([wait(run, 0), run.sleep('day', '1d')])],
    ['ended after another step', (run: WorkflowRun) => Promise.all([wait(run, 0), run.sleep('day', '1d')])],
  ])('parks the run if the first %s', async (_, first) => {
    const library = await open([lend(async (run) => (await first(run), wait(run, 1)))]);
    await library.start();
    await library.skip('25h');
    await library.send('k', 'book');
    expect(problems(library)[0]).toMatch(
      /'book 1'.*'book 0'.*`timeout`.*await it again.*no race.*child workflow/,
    );
  });

  it.each([
    [
      'a timeout',
      async (run: WorkflowRun) => {
        for (let day = 0; ; day += 1) {
          const book = await run.waitFor(`book ${day}`, returned, { key: 'k', timeout: '1d' });
          if (book) return book;
          await run.sleep(`remind ${day}`, '2h');
        }
      },
    ],
    [
      'the first wait, awaited again',
      async (run: WorkflowRun) => {
        const waiting = wait(run, 0);
        for (let day = 0; ; day += 1) {
          const book = await Promise.race([waiting, run.sleep(`day ${day}`, '1d')]);
          if (book) return book;
          await run.sleep(`remind ${day}`, '2h');
        }
      },
    ],
  ])('is not needed with %s, which gets a signal that comes between two rounds', async (_, body) => {
    const library = await open([lend(body)]);
    const { id } = await library.start();
    await library.skip('25h');
    await library.send('k', 'book');
    await library.skip('2h');
    expect(await library.get(id)).toMatchObject({ result: 'book' });
  });
});

describe('a row that an earlier step returned', () => {
  const sources: [string, (run: WorkflowRun, id: string) => Promise<any>][] = [
    ['an entity', (run, id) => run.transaction('load', (tx) => tx.lock(Product, id))],
    [
      'an entity in a list',
      async (run, id) =>
        (await run.transaction('load', async (tx) => ({ all: [await tx.get(Product, id)] }))).all[0],
    ],
    ['db.get', (run, id) => run.step('load', ({ db }) => db.get(Product, id))],
    ['db.find', async (run) => (await run.step('load', ({ db }) => db.find(Product, {})))[0]],
    ['db.page', (run) => run.step('load', async ({ db }) => (await db.page(Product, {})).edges[0]!.node)],
    ['db.read', (run, id) => run.step('load', ({ db }) => db.read((em) => em.findOne(Product, id)))],
    ['db.update', (run, id) => run.transaction('load', (_, { db }) => db.update(Product, id, () => {}))],
    ['a child', (run, id) => run.child('load', loader, id)],
  ];
  const loader = workflow('loader', (run, id: string) =>
    run.transaction('load', (tx) => tx.get(Product, id)),
  );
  const create = async () =>
    (
      await suite.sql(`insert into products (name, price, stock) values ('Atlas', 1, 5) returning id::text`)
    )[0].id;

  const writePost = (tx: any): any =>
    tx.create(Post, {
      author: tx.create(Member, { id: randomUUID(), name: 'Reader' }),
      title: 'Atlas',
      body: '',
      fieldRevisions: { pages: [1] },
      deletedAt: new Date(0),
    });

  it.each(sources)('cannot be changed, if it came from %s', async (_, load) => {
    const rent = lend(async (run, id: string) => {
      const product = await load(run, id);
      await run.sleep('nap', '1s');
      await run.transaction('change', () => void (product.stock -= 1));
    });
    const library = await open([rent, loader]);
    await library.start(await create());
    await library.skip('2s');
    expect(problems(library)).toEqual([expect.stringMatching(/"stock".*tx.lock/)]);
  });

  it.each([
    ['a date', 'deletedAt', (post: any) => post.deletedAt.setFullYear(2030)],
    ['a list', 'pages', (post: any) => post.fieldRevisions.pages.push(2)],
    ['its removal', 'tx.remove', (post: any, tx: any) => tx.remove(post)],
  ])('names the way out for %s', async (_, named, change) => {
    const rent = lend(async (run) => {
      const post = await run.transaction('write', writePost);
      await run.transaction('change', (tx) => change(post, tx));
    });
    const library = await open([rent]);
    await library.start();
    expect(problems(library)).toEqual([expect.stringMatching(`${named}.*tx.lock`)]);
  });

  it("cannot be changed, if it is a call's value", async () => {
    const rent = lend(async (run, id: string) => {
      const product: any = await run.call('check', async ({ db }) => ({
        kind: 'done',
        value: await db.get(Product, id),
      }));
      product.stock -= 1;
    });
    const library = await open([rent]);
    await library.start(await create());
    expect(problems(library)).toEqual([expect.stringMatching(/"stock".*tx.lock/)]);
  });

  it('can be a relation of a new row, and give it values that are then its own', async () => {
    const rent = lend(async (run) => {
      const {
        author: { id },
        fieldRevisions,
      } = await run.transaction('write', writePost);
      const author: any = await run.step('author', ({ db }) => db.get(Member, id));
      return run.transaction('reply', (tx) => {
        const reply: any = tx.create(Post, { author, title: 'Re', body: '', fieldRevisions } as never);
        reply.fieldRevisions.pages.push(2);
        return [reply.author.id === id, reply.fieldRevisions];
      });
    });
    expect(await (await open([rent])).start()).toMatchObject({ result: [true, { pages: [1, 2] }] });
  });

  it('can be read, copied and returned, and the data around it can be changed', async () => {
    const rent = lend(async (run, id: string) => {
      const found = await run.step('load', ({ db }) => db.find(Product, { id }));
      found.push({ ...structuredClone(found[0]!), name: 'Copy' });
      return found;
    });
    const { result } = await (await open([rent])).start(await create());
    result[0].stock = 0;
    expect(result).toMatchObject([
      { name: 'Atlas', stock: 0 },
      { name: 'Copy', stock: 5 },
    ]);
  });
});

describe('a write of unknown outcome', () => {
  it.each(['run', 'undo'])('is not sent again with another body by a %s', async (direction) => {
    let note = 0;
    const changing = () =>
      bankA.api.pay({ reference: 'fee', conduct: 'loses the request', note: String((note += 1)) });
    const rent = lend(async (run) => {
      await run.call('pay', direction === 'run' ? changing : { ...bankB.payment('fee'), undo: changing });
      await run.call('declined', bankB.payment('more', 'declines'));
    });
    const library = await open([rent]);
    await library.start();
    await library.skip('1m');
    expect([problems(library), bankA.requests]).toEqual([
      [expect.stringMatching(/bankA.pay.*other input/)],
      1,
    ]);
  });

  const doubtful = (more: object) =>
    lend(
      async (run) =>
        (await run.call('pay', { run: bankA.payment('fee', 'is late', { plain: true }).run, ...more })) ??
        'nothing',
    );

  it.each([
    ['nothing', {}, undefined, 'nothing'],
    ["the operator's value", {}, { reference: 'by hand' }, { reference: 'by hand' }],
    ['what confirm finds', { confirm: () => bankA.api.find('fee') }, undefined, { reference: 'fee' }],
  ])('gives %s after a verdict', async (_, options, value, result) => {
    const library = await open([doubtful(options)]);
    const { id } = await library.start();
    await library.skip('1m');
    for (const land of bankA.late) land();
    await library.say('done', value);
    expect(await library.get(id)).toMatchObject({ result });
  });

  it('never gives undefined where its type promises a value', async () => {
    const rent = lend(async (run) => {
      await run.transaction('ship', logged('ship', { pointOfNoReturn: true }));
      return (await run.call('pay', bankA.payment('fee', 'declines'))).reference;
    });
    const library = await open([rent]);
    const { id } = await library.start();
    await library.say('done');
    expect(problems(library)[1]).toMatch(/give its value/);
    await library.say('done', { reference: 'cash' });
    expect(await library.get(id)).toMatchObject({ result: 'cash' });
  });
});

it('ends a sleep or a timeout at once whose time has passed', async () => {
  const rent = lend(async (run) => [
    await run.sleep('due', -5_000),
    await run.waitFor('book', returned, { key: 'k', timeout: -1 }),
  ]);
  expect(await (await open([rent])).start()).toMatchObject({ status: 'done', result: [undefined, null] });
});
