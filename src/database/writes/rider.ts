import type { RowSecurity } from '../catalog/row-security.ts';
import type { Pipeline, Statement } from '../connections/driver.ts';
import { failWhere, whenFailed } from '../connections/failures.ts';
import { arrayText } from '../connections/parameters.ts';
import type { Transaction } from '../transaction.ts';

/**
 * Writes the engine's own rows, such as journal entries and tasks, for all the units of work of one commit. Its
 * statement goes in that commit's pipeline, so nobody reads its answer: it must fail wherever they may not commit.
 */
export type Rider<Item> = (items: readonly Item[]) => Statement | Promise<Statement>;

export interface Ride {
  readonly rider: Rider<never>;
  readonly item: () => unknown;
  /** It is left out of a commit that would otherwise change nothing. Such a ride must be added before any work. */
  readonly onlyWithChanges?: boolean;
}

export interface RideTaker {
  ride(ride: Ride): void;
}

/** `item` is asked once the unit's entities have their generated values, and may be asked again. */
export function rideAlong<Item>(
  tx: Transaction,
  rider: Rider<Item>,
  item: () => Item,
  { onlyWithChanges = false } = {},
): void {
  (tx as Transaction & RideTaker).ride({ rider, item, onlyWithChanges });
}

export function neededRides(rides: readonly Ride[], changesRows: boolean): readonly Ride[] {
  return changesRows || rides.some(({ onlyWithChanges }) => !onlyWithChanges) ? rides : [];
}

/** An INSERT, UPDATE or DELETE that fails with `otherwise` unless it writes `count` rows. */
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

/** The parameters for a rider's `unnest`: an array for each place in `rows`. */
export function byColumn(rows: readonly (readonly (string | number | null)[])[]): string[] {
  return rows[0]!.map((_, i) => arrayText(rows.map((row) => row[i]?.toString() ?? null)));
}

export async function ridersPipeline(rides: readonly Ride[], { enter }: RowSecurity): Promise<Pipeline> {
  const pipeline: Statement[] = [];
  for (const [rider, own] of Map.groupBy(rides, ({ rider }) => rider))
    pipeline.push(await rider(own.map(({ item }) => item() as never)));
  // A tenant's role has no rights on the engine's tables.
  return pipeline.length > 0 && enter.length > 0
    ? [{ sql: 'set local role to default' }, ...pipeline, ...enter]
    : pipeline;
}
