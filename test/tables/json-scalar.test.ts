import { expect, test } from '@jest/globals';
import { parseValue } from 'graphql';
import { parseJson } from '../../src/core/values/exact-json.ts';
import { columnScalar } from '../../src/importers/tables/runtime/column-scalar.ts';

test('a JSON column refuses a number that would be stored as null', () => {
  const scalar = columnScalar('JSON');
  expect(() => scalar.parseValue(parseJson('{"a":[1e400]}'))).toThrow('too large');
  expect(() => scalar.parseLiteral(parseValue('{a:[-1e400]}'))).toThrow('too large');
  expect(scalar.parseLiteral(parseValue('{a:[1e300,null]}'))).toEqual({ a: [1e300, null] });
});
