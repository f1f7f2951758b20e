import { listOf } from './format.js';
import { recently, secondsOf } from './traffic.js';

const FAILING_SHARE = 0.1;
const SLOW_MS = 2000;

/** How an upstream is doing, and what the gateway is doing about it. */
export function diagnose(status, { name, providers }) {
  const cutOff = providers.filter(({ breaker }) => breaker.state !== 'closed');
  const serving = providers.filter((provider) => !cutOff.includes(provider));
  const { failed, refused, errorShare, p95Ms } = recently(secondsOf(status, name));
  const finding = (tone, label, response) => ({ name, tone, label, response });

  if (cutOff.every(({ breaker }) => breaker.mode === 'open') && serving.length === 0) {
    return finding('bad', 'cut off', 'An operator forced its breaker open, so calls fail at once.');
  }
  if (serving.length === 0)
    return finding('bad', 'down', 'Its breaker is open: calls fail at once while probes test it.');
  if (cutOff.length > 0) {
    return finding(
      'warn',
      'failing over',
      `New calls go to ${listOf(serving.map((provider) => provider.name))}.`,
    );
  }
  if (errorShare > FAILING_SHARE && failed >= refused) {
    return finding('warn', 'failing', 'Calls that are safe to repeat are retried, within the budget.');
  }
  if (errorShare > FAILING_SHARE || providers.some(({ bulkhead }) => bulkhead.waiting > 0)) {
    return finding('warn', 'at its limit', 'Calls wait briefly for a slot, and are then turned away.');
  }
  if (p95Ms > SLOW_MS) return finding('warn', 'slow', 'Its bulkhead keeps it from holding up anything else.');
  return finding('good', 'healthy');
}
