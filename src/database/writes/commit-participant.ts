import type { RowSecurity } from '../catalog/row-security.ts';
import type { Pipeline, Statement } from '../connections/driver.ts';
import { failWhere, whenFailed } from '../connections/failures.ts';
import type { Transaction } from '../transaction.ts';

/**
 * Writes the engine's own rows, such as journal entries and tasks, for all the units of work of one commit. Its
 * statement is sent together with COMMIT and nobody reads the result, so it must raise an error if the units may not
 * commit.
 */
export type CommitParticipant<Item> = (items: readonly Item[]) => Statement | Promise<Statement>;

export interface Enlistment {
  readonly participant: CommitParticipant<never>;
  readonly item: () => unknown;
  /**
   * Leaves the item out of a commit that would otherwise change nothing. Such an item must be enlisted before any work.
   */
  readonly onlyWithChanges?: boolean;
  /** Runs after the commit if this process sees it, so nothing but speed and metrics may depend on it. */
  readonly afterCommit?: (() => void) | undefined;
}

export interface Enlister {
  enlist(enlistment: Enlistment): void;
}

/**
 * Has `participant` write an item in this unit's commit. `item` is called once the unit's entities have their generated
 * values, and may be called again.
 */
export function enlistInCommit<Item>(
  tx: Transaction,
  participant: CommitParticipant<Item>,
  item: () => Item,
  { onlyWithChanges = false, afterCommit }: Pick<Enlistment, 'onlyWithChanges' | 'afterCommit'> = {},
): void {
  (tx as Transaction & Enlister).enlist({ participant, item, onlyWithChanges, afterCommit });
}

export function neededEnlistments(
  enlistments: readonly Enlistment[],
  changesRows: boolean,
): readonly Enlistment[] {
  return changesRows || enlistments.some(({ onlyWithChanges }) => !onlyWithChanges) ? enlistments : [];
}

/** Wraps an INSERT, UPDATE or DELETE so that it fails with `otherwise` unless it writes exactly `count` rows. */
export function writingAll(
  sql: string,
  parameters: readonly unknown[],
  count: number,
  otherwise: () => Error,
): Statement {
  const check = failWhere(
    '(select count(*) from written) as total',
    `count <> $${parameters.length + 1}`,
    'A row was not written',
  );
  return {
    sql: `with written as (${sql} returning 1) ${check}`,
    parameters: [...parameters, count],
    reused: true,
    explain: whenFailed(otherwise),
  };
}

export async function participantsPipeline(
  enlistments: readonly Enlistment[],
  { enter }: RowSecurity,
): Promise<Pipeline> {
  const pipeline: Statement[] = [];
  for (const [participant, own] of Map.groupBy(enlistments, ({ participant }) => participant))
    pipeline.push(await participant(own.map(({ item }) => item() as never)));
  // A tenant's role has no rights on the engine's tables.
  return pipeline.length > 0 && enter.length > 0
    ? [{ sql: 'set local role to default' }, ...pipeline, ...enter]
    : pipeline;
}
