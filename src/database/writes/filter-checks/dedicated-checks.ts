import { BreakwaterError, forbidden } from '../../../core/breakwater-error.ts';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Statement } from '../../connections/driver.ts';
import { sqlState } from '../../connections/failures.ts';
import type { Send } from '../../send.ts';
import { FOREIGN_KEY_VIOLATION } from '../refusals.ts';
import type { Workspace } from '../workspace.ts';
import { columnsOf } from './references.ts';
import { planChecks, referenceRefusal, type RowCheck, rowRefusal } from './row-check.ts';
import { merged, type RowValues } from './row-values.ts';
import { NewRows, WriteRules } from './write-rules.ts';

const INTEGRITY_VIOLATION = '23';

/** One row that is about to be written. */
export interface PlannedRow {
  /** The values that the write is known to set. */
  readonly given: RowValues;
  /** The row before an update. It is undefined for an insert. */
  readonly before?: RowValues | undefined;
  /** True if the update also sets this column, to a value that only the database can tell. */
  readonly computes?: (column: string) => boolean;
}

export interface CheckedWrite<T> {
  readonly rules: WriteRules;
  readonly rows: readonly PlannedRow[];
  readonly newRows?: NewRows;
  /** Makes the write. The checks of references are sent with the first pipeline that it gives to `send`. */
  readonly write: (send: Send) => Promise<T>;
  /** Gives each of `rows` as it was stored, or undefined if a unique key was taken and nothing was written. */
  readonly stored?: (result: T) => readonly RowValues[] | undefined;
}

/**
 * Checks the writes of one dedicated transaction against a tenant's filters. References are checked before their
 * write, so that a row can't be what gives the tenant sight of its target. Rows are checked when their flush ends, after
 * defaults and triggers, and after the other rows that a filter may ask for.
 */
export class DedicatedChecks {
  readonly #send: Send;
  readonly #workspace: Workspace;
  #pending: RowCheck[] = [];

  constructor(send: Send, workspace: Workspace) {
    this.#send = send;
    this.#workspace = workspace;
  }

  rulesFor(selection: Selection, lens: KnownLens): Promise<WriteRules | undefined> {
    return WriteRules.of(selection, lens, this.#workspace);
  }

  async write<T>({ rules, rows, newRows = new NewRows(), write, stored }: CheckedWrite<T>): Promise<T> {
    const plans = rows.map(({ given, before, computes }) => {
      const known = [...(before ?? [])].filter(([name]) => !computes?.(name));
      const values = merged(new Map(known), given);
      const set = rules.referencesIn((name) => !before || given.has(name) || computes?.(name) === true);
      const late = set.filter((reference) => !rules.canCheck(reference, values));
      const early = set.filter((reference) => !late.includes(reference));
      return { values, late, checks: early.flatMap((each) => rules.checkReference(each, values, newRows)) };
    });
    const isMeantForOthers = await this.#isMeantForOthers(rules, rows, plans);

    // MikroORM would wrap the refusal in an exception of its own, so it is kept here.
    let refusal: BreakwaterError | undefined;
    let first = planChecks(
      plans.flatMap(({ checks }) => checks),
      (message) => (refusal = forbidden(message)),
    );
    const send: Send = async (pipeline) => {
      const checks = first;
      first = [];
      if (checks.length + pipeline.length === 0) return [];
      return (await this.#send([...checks, ...pipeline])).slice(checks.length);
    };
    const result = await write(send).catch((error: unknown) => {
      if (refusal) throw refusal;
      if (isMeantForOthers && isAboutOtherRows(error)) throw forbidden(rowRefusal(rules.table));
      // A missing row must look like a hidden one, which these references' checks would have refused afterwards.
      const [late] = plans.flatMap((plan) => plan.late);
      throw late && sqlState(error) === FOREIGN_KEY_VIOLATION ? forbidden(referenceRefusal(late)) : error;
    });
    if (!stored) return result;

    const found = stored(result);
    if (!found && isMeantForOthers) throw forbidden(rowRefusal(rules.table));
    found?.forEach((row, i) => {
      const { values, late } = plans[i]!;
      const whole = merged(values, row);
      // A default or a trigger may have set a reference, or changed one that was checked.
      for (const reference of rules.references)
        if (
          late.includes(reference) ||
          columnsOf(reference).some((name) => whole.get(name) !== values.get(name))
        )
          this.add(rules.checkReference(reference, whole, newRows));
      const checksParents = rows[i]!.before && rules.own?.rows.conditions.length !== rules.own?.ownConditions;
      if (checksParents || !rules.isSurelyOwn(row)) this.add(rules.checkRow(whole));
    });
    return result;
  }

  add(checks: readonly RowCheck[]): void {
    for (const check of checks) this.#pending.push(check);
  }

  /** Gives the statements for the checks that are due, and forgets them. */
  take(): Statement[] {
    return planChecks(this.#pending.splice(0));
  }

  async sendPending(): Promise<void> {
    if (this.#pending.length > 0) await this.#send(this.take());
  }

  /**
   * A taken unique key would tell that another tenant has such a row. So if a write sets one, we first ask whether the
   * filters hide a row with its values. The answer only chooses the error, because a trigger may yet change them.
   */
  async #isMeantForOthers(
    rules: WriteRules,
    rows: readonly PlannedRow[],
    plans: readonly { readonly values: RowValues }[],
  ): Promise<boolean> {
    const { own, table } = rules;
    const questions = plans.flatMap(({ values }, i) => {
      const setsKey = [...rows[i]!.given.keys()].some((name) => table.columns.get(name)?.unique);
      return (own && setsKey && !rules.isSurelyOwn(values) && own.rows.wouldInclude(values)) || [];
    });
    return questions.length > 0 && (await this.#send(questions)).some(({ stored }) => stored.length === 0);
  }
}

function isAboutOtherRows(error: unknown): boolean {
  return error instanceof BreakwaterError
    ? error.code === 'CONFLICT'
    : (sqlState(error)?.startsWith(INTEGRITY_VIOLATION) ?? false);
}
