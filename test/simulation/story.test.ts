import { expect, test } from '@jest/globals';
import { read, upstream } from '../../src/index.ts';
import { simulate } from '../../src/testing.ts';

test('of two actions that start together, the later one starts "meanwhile"', async () => {
  const definitions = [upstream('unused', { operations: { get: read(async () => 1) } })];
  const history = [
    { action: 'a', n: 1 },
    { action: 'a', n: 2, together: true },
  ] as const;
  const firsts = new Set<string>();
  for (let seed = 1; seed <= 8; seed += 1) {
    const replay = { seed, history };
    const story = await simulate({ definitions, actions: { a() {} }, check: () => false, replay }).then(
      () => '',
      String,
    );
    expect(story).toMatch(/1\. a\(app, \d\) starts\n {2}2\. a\(app, \d\) starts meanwhile\n/);
    firsts.add(/1\. (.*)/.exec(story)![1]!);
  }
  expect(firsts.size).toBe(2);
});
