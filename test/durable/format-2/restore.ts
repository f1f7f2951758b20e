import { keyName, runIdOfKey } from '../../../src/durable/idempotency/key-table.ts';
import { readRecording } from '../format-1/restore.ts';

export const { ids, requests, outside, shiftedDump } = readRecording('format-2');

/** The second part of a router's request is named by the name and the expiry of the first. */
function idOfSecondPart(shiftMs: number) {
  const [seconds, fraction] = outside.firstPart.expiry.split('.');
  return runIdOfKey(keyName(keyName('guest', 'split'), `${Number(seconds) + shiftMs / 1_000}.${fraction}`));
}

export function dumpOfAge(ageMs: number) {
  const { dump, shiftMs } = shiftedDump(ageMs);
  return dump.replaceAll(idOfSecondPart(0), idOfSecondPart(shiftMs));
}
