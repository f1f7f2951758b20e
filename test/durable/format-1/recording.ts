// What the recorders of both formats share.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from 'breakwater';
import { notificationsStandIn } from '../../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../../sandbox/payments.ts';
import { pointsStandIn } from '../../../sandbox/points.ts';
import { until } from '../../support/until.ts';
import { hanging, partnerStandIn, type Trouble, troubles } from './partner.ts';

export type Troubles = Record<string, Trouble>;

/** Resolves when the work ends, or hangs where it was told to. */
export async function suffer(reference: string, given: Troubles, work: () => Promise<unknown>) {
  for (const [place, trouble] of Object.entries(given)) troubles.set(`${reference} ${place}`, trouble);
  const hangsAt = Object.keys(given).find((place) => ['silent', 'hung'].includes(given[place]!));
  const working = work();
  await (hangsAt ? until(() => hanging.has(`${reference} ${hangsAt}`), 10_000) : working);
}

export function writeRecording(folder: string, url: string, sandbox: Sandbox, more: object) {
  const options = [
    '--no-owner',
    '--no-comments',
    '--rows-per-insert=1000',
    '--exclude-table-data=*.(replica|forced_breaker)',
  ];
  const dump = execFileSync('pg_dump', [...options, url], {
    encoding: 'utf8',
    env: { ...process.env, PGTZ: 'UTC' },
  });
  const outside = {
    recordedAt: Date.now(),
    ...more,
    partner: sandbox.state(partnerStandIn),
    deductions: sandbox.state(pointsStandIn).ledger.entries,
    payments: [0, 1].map((provider) => {
      const { ledger, answersByKey } = sandbox.state(paymentsStandIn, provider);
      return { charges: ledger.entries, answers: [...answersByKey] };
    }),
    notices: [...sandbox.state(notificationsStandIn).delivered.values()],
  };
  const statements = dump.replaceAll(/^(--|\\|SET (?!check_f)|SELECT pg_catalog.set_config).*\n/gm, '');
  writeFileSync(join(folder, 'dump.sql'), statements.replaceAll(/\n+/g, '\n').trimStart());
  writeFileSync(join(folder, 'outside.json'), `${JSON.stringify(outside)}\n`);
}
