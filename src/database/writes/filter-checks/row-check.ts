import { type BreakwaterError, forbidden } from '../../../core/breakwater-error.ts';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Table } from '../../catalog/table.ts';
import type { Statement } from '../../connections/driver.ts';
import { failWhere } from '../../connections/failures.ts';
import { PipelinePlan } from '../../pipeline-plan.ts';
import type { Reference } from './references.ts';

/** Demands that a tenant's rows include one with these values in these columns. */
export interface RowCheck {
  readonly selection: Selection;
  readonly columns: readonly string[];
  readonly values: readonly string[];
  /** The message for a client if there is none. */
  readonly refusal: string;
}

/** What must hold before a buffered write is sent, and after it. */
export interface WriteChecks {
  readonly before: readonly RowCheck[];
  /** Call it once the write has received the values that the database generates. */
  readonly after: () => readonly RowCheck[];
}

const PROBLEM = 'A filter hides a row of this write';

export function rowRefusal({ meta }: Table): string {
  return `This ${meta.className} would not be one that you may see.`;
}

/** A hidden row and a missing one get the same words, so that nobody learns which rows exist. */
export function referenceRefusal({ field }: Pick<Reference, 'field'>): string {
  return `${field} does not refer to anything that you may see.`;
}

/**
 * Plans statements that fail unless every check holds. Nobody has to read their results, so they share the round trip of
 * a write or of COMMIT. `refuse` makes the error.
 */
export function planChecks(
  checks: readonly RowCheck[],
  refuse: (message: string) => BreakwaterError = forbidden,
): Statement[] {
  const plan = new PipelinePlan();
  for (const [{ rows, lens, table }, same] of Map.groupBy(checks, ({ selection }) => selection))
    for (const own of Map.groupBy(same, ({ columns, refusal }) =>
      [refusal, ...columns].join('\0'),
    ).values()) {
      const { columns, refusal } = own[0]!;
      const { sql, parameters } = rows.missing(
        columns,
        own.map(({ values }) => values),
      );
      const explain = (error: Error): Error => (error.message.includes(PROBLEM) ? refuse(refusal) : error);
      const failing = failWhere(`(${sql}) as missing`, 'true', PROBLEM);
      plan.add({ sql: failing, parameters: parameters!, reused: true, table: table.name, explain }, lens);
    }
  return plan.pipeline;
}
