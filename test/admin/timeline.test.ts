import { expect, test } from '@jest/globals';
import { SECONDS_KEPT, Timeline } from '../../src/admin/status/timeline.ts';

test('gives whole seconds, idle ones too, and forgets the old', () => {
  const timeline = new Timeline();
  for (let ms = 1; ms <= 100; ms += 1) timeline.record(500_000 + ms, ms > 90 ? 'failed' : 'ok', ms);
  timeline.record(502_000, 'refused');
  timeline.record(503_000, 'ok', 0);

  const seconds = timeline.read(503_999);
  expect(seconds).toHaveLength(SECONDS_KEPT);
  expect(seconds.slice(-3)).toEqual([
    { ok: 90, failed: 10, refused: 0, p95Ms: 99 },
    { ok: 0, failed: 0, refused: 0 },
    { ok: 0, failed: 0, refused: 1 },
  ]);
  expect(timeline.read(9_000_000)).toEqual(Array(SECONDS_KEPT).fill({ ok: 0, failed: 0, refused: 0 }));
});
