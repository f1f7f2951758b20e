import { readFileSync } from 'node:fs';
import { notificationsStandIn } from '../../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../../sandbox/payments.ts';
import { pointsStandIn } from '../../../sandbox/points.ts';
import type { Entry, Ledger } from '../../../sandbox/ledger.ts';
import { type Request, startStandIns } from './application.ts';
import { partnerStandIn } from './partner.ts';

/** What a recorder has written into the folder `name` in test/durable. */
export function readRecording(name: string) {
  const read = (file: string) => readFileSync(new URL(`../${name}/${file}`, import.meta.url), 'utf8');
  const outside = JSON.parse(read('outside.json'));
  return {
    outside,
    /** Of runs, by reference. */
    ids: outside.ids as Record<string, string>,
    requests: outside.requests as Record<string, Request & { answer?: { data: any; errors?: unknown[] } }>,
    /** The SQL that makes the database, as if its replicas had been killed `ageMs` ago. */
    shiftedDump: (ageMs: number) => {
      const shiftMs = Math.round((Date.now() - ageMs - outside.recordedAt) / 1_000) * 1_000;
      const dump = read('dump.sql')
        .replaceAll(/(?<=[:,] ?)1\d{12}\b/g, (time) => String(Number(time) + shiftMs))
        .replaceAll(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?=[.\d]*\+00)/g, (time) =>
          new Date(Date.parse(`${time}Z`) + shiftMs).toISOString().slice(0, 19),
        );
      return { dump, shiftMs };
    },
  };
}

export const { ids, requests, outside, shiftedDump } = readRecording('format-1');

// Each part of a router's request is named by the name and the expiry of the one before it.
const rechain = (part: number) => `
  update breakwater.idempotency_key set id = (
    select rtrim(translate(encode(sha256(format('["%s","%s"]', id, extract(epoch from expires_at))::bytea), 'base64'), '+/', '-_'), '=')
    from breakwater.idempotency_key where part->'fields' ? 'part${part - 1}')
  where part->'fields' ? 'part${part}';`;

export const dumpOfAge = (ageMs: number) => shiftedDump(ageMs).dump + rechain(2) + rechain(3);

function refill(ledger: Ledger, entries: Entry[]) {
  for (const { reference, memberId, amount, status } of entries) {
    ledger.apply({ reference, memberId, amount });
    if (status === 'CANCELLED') ledger.cancel(reference);
  }
}

export async function restoreStandIns(outside: any) {
  const sandbox = await startStandIns();
  Object.assign(sandbox.state(partnerStandIn), structuredClone(outside.partner));
  refill(sandbox.state(pointsStandIn).ledger, outside.deductions);
  for (const [provider, { charges, answers }] of outside.payments.entries()) {
    const { ledger, answersByKey } = sandbox.state(paymentsStandIn, provider);
    refill(ledger, charges);
    for (const [key, answer] of answers) answersByKey.set(key, answer);
  }
  for (const notice of outside.notices) sandbox.state(notificationsStandIn).delivered.set(notice.id, notice);
  return sandbox;
}
