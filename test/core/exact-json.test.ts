import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isExactJson, parseJson, stringifyJson } from '../../src/core/values/exact-json.ts';
import { propertyOptions } from '../support/property.ts';

test('any JSON with long integers in it is written again as it was read', () => {
  const text = fc.oneof(
    fc.string(),
    fc.constantFrom('12345678901234567', '"12345678901234567', '\\', '__proto__'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      text,
      fc.bigInt(),
      fc.double(),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const survives = fc.property(value, (given) => {
    const written = stringifyJson(given);
    expect(stringifyJson(parseJson(written))).toBe(written);
  });
  fc.assert(survives, propertyOptions({ seed: 1, numRuns: 500 }));
});

test('only an integer that a number would round is a bigint', () => {
  expect(
    parseJson('[9007199254740991,-9007199254740993,0.12345678901234567,1e21,"9007199254740993"]'),
  ).toEqual([9007199254740991, -9007199254740993n, 0.12345678901234566, 1e21, '9007199254740993']);
});

test('a string with millions of escapes is read beside a long integer', () => {
  const text = '"\n\\'.repeat(2_000_000);
  const read = parseJson(stringifyJson([text, 2n ** 60n])) as unknown[];
  expect([read[0] === text, read[1]]).toEqual([true, 2n ** 60n]);
});

test('a value counts as exact JSON only if it comes back the same', () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  const exact = { a: [1.5, null, '\0\ud800', 2n ** 60n, { b: false }] };
  expect([isExactJson(exact), parseJson(stringifyJson(exact))]).toEqual([true, exact]);
  const changed = [1n, 1e20, -0, NaN, Infinity, undefined, new Date(0), new Map(), Array(1), cycle];
  expect(changed.filter((value) => isExactJson({ value }))).toEqual([]);
});
