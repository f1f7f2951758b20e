import { z } from 'zod';
import { describeActor } from '../core/actor.ts';
import type { AuditedAction } from '../durable/operator/audited.ts';
import type { AuditEntry, AuditPage } from '../durable/operator/read-audit.ts';
import type { AdminDependencies } from './admin-dependencies.ts';
import { AdminRefusal, parsed } from './admin-refusal.ts';
import { text } from './runs/run-lookup.ts';

export interface ShownAuditEntry extends AuditEntry {
  /** The actor and the action, in words. */
  readonly who: string;
  readonly what: string;
}

const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date().transform((date) => `${date}T00:00:00Z`)], {
    error: 'must be a time such as 2026-03-01T09:00:00Z, or a date in UTC such as 2026-03-01',
  })
  .refine((given) => new Date(given).getUTCFullYear() > 0 && !/^0000|[+-](1[6-9]|2\d):\d\d$/.test(given), {
    error: 'is out of range',
  });

const auditQuery = z.strictObject({
  run: text.optional(),
  operator: text.optional(),
  by: z.enum(['operator', 'shared-token', 'loopback', 'application']).optional(),
  since: time.optional(),
  until: time.optional(),
  after: z
    .string()
    .regex(/^\d{1,18}$/, 'must be the cursor that the page before gave')
    .optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

export async function listAudit(
  { durable }: AdminDependencies,
  query: unknown,
): Promise<AuditPage<ShownAuditEntry>> {
  if (!durable)
    throw new AdminRefusal(
      404,
      "This application has no database, so only its logs record operators' actions.",
    );
  const { entries, next } = await durable.inspector.audit(parsed(auditQuery, query));
  return {
    entries: entries.map((entry) => ({ ...entry, who: describeActor(entry.actor), what: whatWas(entry) })),
    next,
  };
}

/**
 * Records an action that is not on durable work. What `store` writes commits with the entry. A change in memory must
 * wait until this has resolved.
 */
export async function record(
  { durable }: AdminDependencies,
  action: AuditedAction,
  store?: () => Promise<void>,
): Promise<void> {
  if (!durable) return store?.();
  await durable.operator.audited(action, async () => {
    await store?.();
    return true;
  });
}

function whatWas({ action, details, run }: AuditEntry): string {
  const { verdict, reconciliation, provider, mode, upstream } = details;
  const step = run?.step ? `${run.direction === 'run' ? '' : 'the undo of '}"${run.step}"` : 'its work';
  switch (action) {
    case 'signal':
      return `Sent the signal ${details.signal}`;
    case 'cancel':
      return 'Cancelled the run';
    case 'resume':
      return 'Resumed the run';
    case 'resolve':
      if (reconciliation) return `Found in the reconciliation ${reconciliation} that ${step} happened`;
      return `Said that ${step} ${verdict === 'done' ? 'happened' : 'did not happen'}`;
    case 'retry':
      return `Retried the dead letter${details.resend ? ', and had its writes sent again' : ''}`;
    case 'discard':
      return `Discarded the ${run?.kind}`;
    case 'erase':
      return run ? "Erased the run's data" : `Erased data of the tenant ${JSON.stringify(details.tenant)}`;
    case 'run':
      return `Started the schedule ${run?.name}`;
    case 'dismiss':
      return `Dismissed the finding ${details.finding}`;
    case 'breaker':
      return `Set the breaker of ${upstream}${provider ? ` at ${provider}` : ''} to ${mode}`;
    case 'confirm-live':
      return 'Confirmed that this database is the live one';
    default:
      return [action, ...Object.entries(details).map(([name, value]) => `${name}: ${value}`)].join(', ');
  }
}
