import { expect, it } from '@jest/globals';
import { TransientMap } from '../../src/core/collections/transient-map.ts';

it('keeps its entries and their order through many deletions', () => {
  const map = new TransientMap<number, string>();
  for (let key = 0; key < 1_000; key += 1) {
    map.set(key, `value ${key}`);
    if (key % 400 > 0) map.delete(key);
  }
  expect(map.values()).toEqual(['value 0', 'value 400', 'value 800']);
  expect([map.size, map.get(400), map.has(401)]).toEqual([3, 'value 400', false]);
});
