import { type Collection, Reference } from '@mikro-orm/core';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Table } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import { keyOfEntity, keyParts } from '../../mapping/row-key.ts';
import { type ChangeSet, kindOf } from '../../orm/change-sets.ts';
import { metaOf } from '../../orm/entities.ts';
import type { Send } from '../../send.ts';
import type { ReadSet } from '../dedicated/read-set.ts';
import type { Workspace } from '../workspace.ts';
import type { DedicatedChecks, PlannedRow } from './dedicated-checks.ts';
import { planChecks, referenceRefusal, type RowCheck } from './row-check.ts';
import { merged, payloadValues, type RowValues, storedValues } from './row-values.ts';
import { lensFor, NewRows, tenantRows, wasVisible } from './write-rules.ts';

type Written = Map<ChangeSet, StoredRow>;

export interface CheckedFlush {
  readonly checks: DedicatedChecks;
  readonly lens: KnownLens;
  readonly workspace: Workspace;
  readonly readSet: ReadSet;
  readonly send: Send;
  /** Every change set of the running flush, written or not. */
  readonly all: readonly ChangeSet[];
}

/** Runs `write`, which inserts or updates the rows of `changeSets`, under the tenant's filters. */
export async function writeChecked(
  flush: CheckedFlush,
  selection: Selection,
  changeSets: readonly ChangeSet[],
  write: (send: Send) => Promise<Written>,
): Promise<Written> {
  const { checks, lens } = flush;
  const { catalogSnapshot } = selection;
  // An entity that spans several tables has a change set for each, and the filters of its own type cover them all.
  const part = selection.table.builder
    ? catalogSnapshot.selectAll(changeSets[0]!.meta.class, lens)
    : selection;
  const written = await writePart(flush, part, changeSets, write);
  const whole = part === selection ? undefined : await checks.rulesFor(selection, lens);
  if (whole) for (const { entity } of changeSets) checks.add(whole.checkRow(keyValues(whole.table, entity)));
  return written;
}

async function writePart(
  { checks, lens, workspace, send, all }: CheckedFlush,
  selection: Selection,
  changeSets: readonly ChangeSet[],
  write: (send: Send) => Promise<Written>,
): Promise<Written> {
  const rules = await checks.rulesFor(selection, lens);
  if (!rules) return write(send);
  const { table, catalogSnapshot } = selection;
  const rows = changeSets.map((changeSet): PlannedRow => {
    const { entity, meta, payload } = changeSet;
    const given = payloadValues(table, changeSet);
    if (kindOf(changeSet) === 'insert')
      return { given: table.facts.ordinary ? merged(leftNull(table, changeSet), given) : given };
    const before = storedValues(workspace.of(entity)?.latest);
    const set = Object.keys(payload).flatMap((name) => meta.properties[name]?.fieldNames ?? []);
    return { given, before, computes: (column) => set.includes(column) && !given.has(column) };
  });
  const newRows = new NewRows(() =>
    all
      .filter((changeSet) => kindOf(changeSet) === 'insert')
      .map((changeSet) => {
        const own = catalogSnapshot.selectAll(changeSet.meta.class, lens).table;
        return {
          table: own,
          values: merged(payloadValues(own, changeSet), keyValues(own, changeSet.entity)),
        };
      }),
  );
  const stored = (written: Written): RowValues[] =>
    changeSets.map((each) => merged(keyValues(table, each.entity), storedValues(written.get(each))));
  return checks.write({ rules, rows, newRows, write, stored });
}

/** Checks both ends of the links that a flush is about to write for these collections. */
export async function checkLinks(
  { lens, workspace, readSet, send, all }: CheckedFlush,
  collections: readonly Collection<object>[],
): Promise<void> {
  const created = new Set<object>(
    all.filter((each) => kindOf(each) === 'insert').map(({ entity }) => entity),
  );
  const checks: RowCheck[] = [];
  const check = async (entity: object, seenBy: KnownLens, refusal: string): Promise<void> => {
    const tracked = workspace.of(entity);
    if (created.has(entity) || (tracked && wasVisible(tracked, lens))) return;
    const { catalogSnapshot, table } = await readSet.selectionOf(entity);
    const selection = await tenantRows(catalogSnapshot, table, seenBy);
    const key = keyValues(table, entity);
    // A key that no row can have is refused by the write itself.
    if (!selection || key.size === 0) return;
    const values = [...key.values()] as string[];
    checks.push({ selection, columns: [...key.keys()], values, refusal });
  };
  for (const collection of collections) {
    const { owner, property: relation } = collection;
    const earlier = new Set(collection.getSnapshot());
    await check(owner, lens, referenceRefusal({ field: `The ${metaOf(owner).className}'s key` }));
    for (const item of collection.getItems(false).filter((each) => !earlier.has(each)))
      await check(
        Reference.unwrapReference(item),
        lensFor({ relation }, lens),
        referenceRefusal({ field: relation.name }),
      );
  }
  if (checks.length > 0) await send(planChecks(checks));
}

/** Gives the columns that an insert leaves out and that have no default. Only a trigger could fill them. */
function leftNull({ columns }: Table, { meta, payload }: ChangeSet): RowValues {
  const set = Object.keys(payload).flatMap((name) =>
    payload[name] === undefined ? [] : (meta.properties[name]?.fieldNames ?? []),
  );
  const left = [...columns.values()].filter(
    ({ name, hasDefault, notNull }) => !hasDefault && !notNull && !set.includes(name),
  );
  return new Map(left.map(({ name }) => [name, null]));
}

function keyValues(table: Table, entity: object): RowValues {
  const key = keyOfEntity(table, entity);
  return new Map(key === undefined ? [] : keyParts(key).map((text, i) => [table.keyColumns[i]!.name, text]));
}
