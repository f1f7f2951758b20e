import { sumOf } from './format.js';

const RECENT_SECONDS = 5;
const QUIET = Array.from({ length: 120 }, () => ({ ok: 0, failed: 0, refused: 0 }));

export function secondsOf({ history }, upstream) {
  return Object.hasOwn(history.upstreams, upstream) ? history.upstreams[upstream].seconds : QUIET;
}

/** Per second, over the last few. */
export function recently(seconds) {
  const recent = seconds.slice(-RECENT_SECONDS);
  const [ok, failed, refused] = ['ok', 'failed', 'refused'].map(
    (result) => sumOf(recent, result) / RECENT_SECONDS,
  );
  const rate = ok + failed + refused;
  const p95Ms = recent.findLast((second) => second.p95Ms !== undefined)?.p95Ms;
  return { ok, failed, refused, rate, p95Ms, errorShare: rate && (failed + refused) / rate };
}
