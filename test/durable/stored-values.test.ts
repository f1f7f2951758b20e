import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { toPlain } from '../../src/database/mapping/snapshot.ts';
import { unchangeableRow } from '../../src/durable/storage/stored-row.ts';
import { decode, encode, encodeInput, encodeLoosely } from '../../src/durable/storage/stored-value.ts';
import { propertyOptions } from '../support/property.ts';

const encoders = [(value: unknown) => encode(value, 'It'), encodeLoosely];

/** Buffers and other views differ here, as they do to a user's code. */
function shapeOf(value: any): unknown {
  if (Buffer.isBuffer(value)) return `Buffer ${value.toString('hex')}`;
  if (typeof value !== 'object' || value === null) return value;
  const tag = Object.prototype.toString.call(value);
  if (tag === '[object Date]') return [tag, value.getTime()];
  return [tag, (Symbol.iterator in value ? [...value] : Object.entries(value)).map(shapeOf)];
}

test('buffers, dates and bigints keep their types in every container', () => {
  const { value: values } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.oneof(fc.date(), fc.bigInt(), fc.double(), fc.string({ unit: 'binary' }), fc.constant(undefined)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(tie('value'), { maxLength: 3 }).map((items) => new Set(items)),
      fc.array(fc.tuple(tie('value'), tie('value')), { maxLength: 3 }).map((pairs) => new Map(pairs)),
      fc.array(fc.tuple(fc.constantFrom('a', '__proto__', 'then'), tie('value'))).map(Object.fromEntries),
    ),
  }));
  fc.assert(
    fc.property(values, fc.constantFrom(...encoders), (value, store) => {
      expect(shapeOf(decode(store(toPlain(value))))).toEqual(shapeOf(value));
    }),
    propertyOptions({ seed: 5, numRuns: 300 }),
  );
});

test('what a map or a set holds is copied or refused like any other part of a payload', () => {
  class Money {
    cents = 5;
  }
  const payload = new Map([['a', new Set([Buffer.from('b')])]]);
  expect(shapeOf(toPlain(payload))).toEqual(shapeOf(payload));
  for (const part of [new Money(), () => {}])
    expect(() => encode(toPlain(new Map([['a', part]])), 'It')).toThrow('It must be plain data');
});

test('a payload holds none of the bytes that lie beside a buffer', () => {
  const pool = Buffer.alloc(300, 'another request');
  expect(encode(toPlain(new Map([[1, pool.subarray(0, 3)]])), 'It').length).toBeLessThan(60);
});

test('an outcome can be stored whatever an SDK has put into it', () => {
  class Answer {
    [Symbol('raw')] = 1;
    self = this;
    error = Object.assign(new RangeError('Too much.'), { code: 7 });
    rest = [Symbol('a'), () => {}, new WeakMap(), Promise.resolve(), { [Symbol('b')]: 1, c: 2 }];
  }
  const stored = decode<any>(encodeLoosely(new Answer()));
  expect(stored.self).toBe(stored);
  expect(stored.error).toEqual({ name: 'RangeError', message: 'Too much.', code: 7 });
  expect(stored.rest).toEqual([undefined, undefined, {}, {}, { c: 2 }]);
});

test('reads what 0.1.0 stored, and knows its writes again', () => {
  const stored =
    '[{"files":1,"bytes":5,"at":8,"big":9},["Map",2,3],"a",["Uint8Array",4,1,2],["ArrayBuffer","YWJjZA=="],["Buffer",6],[7],"ZA==",["Date","1970-01-01T00:00:00.005Z"],["BigInt","7"]]';
  expect(shapeOf(decode(stored))).toEqual(
    shapeOf({
      files: new Map([['a', Buffer.from('bc')]]),
      bytes: Buffer.from('d'),
      at: new Date(5),
      big: 7n,
    }),
  );
  class Money {
    cents = 5n;
    format = () => '';
  }
  expect(encodeLoosely([new Money(), Buffer.from('a'), new Uint8Array([1]), new Set([/a/])])).toBe(
    '[[1,6,9,11],["Instance",2],{"cents":3,"format":4},["BigInt","5"],["Function",5],true,["Buffer",7],[8],"YQ==",["Uint8Array",10],["ArrayBuffer","AQ=="],["Set",12],["RegExp","a"]]',
  );
});

test('an input that is too deep to be read back is refused, and one that contains itself is not', () => {
  const nested = (levels: number): unknown => JSON.parse('['.repeat(levels) + ']'.repeat(levels));
  expect(decode(encodeInput(nested(1_000), 'It'))).toHaveLength(1);
  expect(() => encodeInput(new Map([[1, nested(1_000)]]), 'It')).toThrow('It is nested more than 1000 deep.');
  const ring: unknown[] = [];
  ring.push(ring);
  expect(decode<unknown[][]>(encodeInput(ring, 'It'))[0]).toHaveLength(1);
});

test("a row's copy is read and encoded like the plain object that it stands for", () => {
  const row = unchangeableRow({ id: 1, tags: ['new'] });
  for (const view of [row, new Proxy(row, {}), structuredClone(row)])
    expect(encodeLoosely(view)).toBe(encodeLoosely({ id: 1, tags: ['new'] }));
  expect(Object.create(row).id).toBe(1);
  expect(row).toEqual({ id: 1, tags: ['new'] });
});
