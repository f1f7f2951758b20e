import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter, on } from 'node:events';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { forbidden } from '../../src/core/breakwater-error.ts';
import { currentScope } from '../../src/core/scope.ts';
import { propertyOptions } from '../support/property.ts';
import { serve } from './support/serve.ts';
import { clients, TRANSPORTS } from './support/subscribers.ts';

interface Subscriber {
  readonly name: string;
  readonly isAdmin: boolean;
  readonly word: string;
}

const FIELDS = ['a', 'b', 'c'];
const sdl = `
  type Query { hello: String }
  type Subscription { changed(word: String!): Row }
  type Row { text: String  secret: String @scope(name: "admin")  ${FIELDS.map((name) => `${name}(word: String!): String`).join(' ')} }`;

const ambient = new AsyncLocalStorage<string>();
let counter = 0;

/** What a resolver may do, and what a subscriber who is alone would get from it. */
const BEHAVIOURS = {
  constant: [() => 'same', () => 'same'],
  caller: [(_, __, { caller }) => caller.id, ({ name }) => name],
  context: [(_, __, { greeting }) => greeting, ({ name }) => `Hello, ${name}`],
  scope: [() => currentScope()!.callerId, ({ name }) => name],
  asyncContext: [() => ambient.getStore(), ({ name }) => name],
  closure: [(row) => row.closure?.() ?? ambient.getStore(), ({ name }) => name],
  argument: [(_, { word }) => word, ({ word }) => word],
  info: [(_, __, ___, info) => info.variableValues.word, ({ word }) => word],
  later: [async (_, __, { caller }) => caller.id, ({ name }) => name],
  counter: [() => `#${(counter += 1)}`, () => expect.stringMatching(/^#\d+$/)],
  error: [(_, __, { caller }) => forbidden(`Not for ${caller.id}.`), () => null],
  notice: [
    (_, __, { caller }) => void currentScope()!.notices.push({ kind: 'stale', upstream: caller.id }),
    () => null,
  ],
} satisfies Record<string, [(...given: any[]) => unknown, (subscriber: Subscriber) => unknown]>;

const cases = fc.record({
  behaviours: fc.array(fc.constantFrom(...(Object.keys(BEHAVIOURS) as (keyof typeof BEHAVIOURS)[])), {
    maxLength: FIELDS.length,
  }),
  asksSecret: fc.boolean(),
  isOneObject: fc.boolean(),
  subscribers: fc.array(
    fc.record({
      name: fc.constantFrom('ann', 'bob'),
      isAdmin: fc.boolean(),
      word: fc.constantFrom('yes', 'non'),
      transport: fc.constantFrom(...TRANSPORTS),
    }),
    { minLength: 2, maxLength: 6 },
  ),
  // A frame's header grows at 126 and 65,536 bytes, and a message of 128 KiB is written in parts.
  texts: fc.array(
    fc
      .tuple(fc.constantFrom('x', 'é', '🌊'), fc.constantFrom(0, 0, 16_350, 65_400, 131_000), fc.nat(140))
      .map(([letter, base, more]) => letter.repeat((base + more) / Buffer.byteLength(letter))),
    { minLength: 1, maxLength: 3 },
  ),
});

test('each subscriber gets what it would get alone, whatever its resolvers look at', async () => {
  const news = new EventEmitter().setMaxListeners(0);
  let behaviours: (keyof typeof BEHAVIOURS)[] = [];
  async function* changes(_: unknown, __: unknown, { caller }: any) {
    const heard = on(news, 'row', { signal: currentScope()!.cancellation.signal });
    yield null;
    for await (const [row, isOneObject] of heard)
      yield isOneObject ? row : { ...row, closure: () => caller.id };
  }
  const resolverOf =
    (index: number) =>
    (...given: unknown[]) =>
      (BEHAVIOURS[behaviours[index]!][0] as (...given: unknown[]) => unknown)(...given);
  await using gateway = await serve({
    sdl,
    resolvers: {
      Query: { hello: () => 'hi' },
      Subscription: { changed: { subscribe: changes, resolve: (row: unknown) => row } },
      Row: Object.fromEntries(FIELDS.map((name, index) => [name, resolverOf(index)])),
    },
    options: {
      context: ({ caller }) => (ambient.enterWith(caller!.id), { greeting: `Hello, ${caller!.id}` }) as never,
    },
  });

  // Subscribers with one token share a WebSocket.
  const connections = new Map<string, ReturnType<(typeof clients)[keyof typeof clients]>>();
  for (const name of ['ann', 'bob'])
    for (const isAdmin of [true, false])
      for (const transport of TRANSPORTS) {
        const { authorization } = await gateway.as(name, ...(isAdmin ? ['admin'] : []));
        connections.set([name, isAdmin, transport].join(), clients[transport](gateway.url, authorization));
      }

  const property = fc.asyncProperty(cases, async (given) => {
    const { asksSecret, isOneObject, subscribers, texts } = given;
    ({ behaviours } = given);
    const selection = behaviours.map((_, index) => `${FIELDS[index]}(word: $word)`).join(' ');
    const query = `subscription ($word: String!) { changed(word: $word) { text ${selection} ${asksSecret ? 'secret' : ''} } }`;
    const streams = subscribers.map(({ name, isAdmin, transport, word }) =>
      connections.get([name, isAdmin, transport].join())!.iterate({ query, variables: { word } }),
    );
    const nextOfEach = () => Promise.all(streams.map(async (stream) => (await stream.next()).value));
    try {
      await nextOfEach();
      for (const text of texts) {
        news.emit('row', { text, secret: 'hunter2' }, isOneObject);
        const results = await nextOfEach();
        expect(results.map(summary)).toEqual(subscribers.map((each) => alone(each, text, asksSecret)));
        const counts = JSON.stringify(results).match(/#\d+/g) ?? [];
        expect(new Set(counts).size).toBe(counts.length);
      }
    } finally {
      for (const stream of streams) await stream.return!();
    }
  });

  function alone(subscriber: Subscriber, text: string, asksSecret: boolean) {
    const { name, isAdmin } = subscriber;
    const values = behaviours.map((each, index) => [FIELDS[index], BEHAVIOURS[each][1](subscriber)]);
    const errors = behaviours.filter((each) => each === 'error').map(() => `Not for ${name}.`);
    return {
      row: { text, ...Object.fromEntries(values), ...(asksSecret && { secret: isAdmin ? 'hunter2' : null }) },
      errors: asksSecret && !isAdmin ? [...errors, 'This needs the scope "admin".'] : errors,
      notices: behaviours.filter((each) => each === 'notice').map(() => ({ kind: 'stale', upstream: name })),
    };
  }

  try {
    await fc.assert(property, propertyOptions({ seed: 31, numRuns: 60 }));
  } finally {
    for (const client of connections.values()) await client.dispose();
  }
});

function summary({ data, errors = [], extensions }: any) {
  const messages: string[] = errors.map(({ message }: Error) => message);
  return { row: data.changed, errors: messages.sort(), notices: extensions?.notices ?? [] };
}
