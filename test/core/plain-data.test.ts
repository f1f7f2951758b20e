import { expect, test } from '@jest/globals';
import { copyData, fingerprint } from '../../src/core/values/plain-data.ts';

test('data that contains itself is copied with its cycles, and has no fingerprint', () => {
  const data: any = { list: [], map: new Map(), set: new Set(), at: new Date(5) };
  data.list.push(data, data.list);
  data.map.set(data, data.map);
  data.set.add(data.set);

  const copy = copyData(data);
  for (const name of ['list', 'map', 'set', 'at']) expect(copy[name]).not.toBe(data[name]);
  expect(copy.list[0]).toBe(copy);
  expect(copy.list[1]).toBe(copy.list);
  expect(copy.map.get(copy)).toBe(copy.map);
  expect(copy.set.has(copy.set)).toBe(true);
  expect(fingerprint(data)).toBeUndefined();
});
