import type { RowSecurity } from '../../catalog/row-security.ts';
import type { Session } from '../../connections/session/session.ts';
import { type Enlistment, participantsPipeline } from '../commit-participant.ts';
import { planChecks } from '../filter-checks/row-check.ts';
import type { BufferedWrite } from './buffered-write.ts';
import { planWrites } from './write-pipeline.ts';

/**
 * Sends a batch's writes, the rows of its commit participants, and COMMIT. That is one round trip, unless a write returns
 * values such as a generated key: then the writes go first, because a participant may need those values.
 */
export async function commitWrites(
  session: Session,
  writes: readonly BufferedWrite[],
  enlistments: readonly Enlistment[],
  security: RowSecurity,
): Promise<void> {
  const plan = planWrites(writes);
  const checks = writes.flatMap((write) => write.checks ?? []);
  const pipeline = [...planChecks(checks.flatMap(({ before }) => before)), ...plan.pipeline];
  if (plan.needsAnswers) plan.deliver(await session.send(pipeline));
  const checksAfter = planChecks(checks.flatMap(({ after }) => after()));
  const participants = enlistments.length > 0 ? await participantsPipeline(enlistments, security) : [];
  await session.commit([...(plan.needsAnswers ? [] : pipeline), ...checksAfter, ...participants]);
}
