import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import { positionOf } from '../../catalog/row-set.ts';
import type { Statement } from '../../connections/driver.ts';
import { arrayText } from '../../connections/protocol/parameters.ts';
import type { Result } from '../../connections/result.ts';
import { keyParameters } from '../../mapping/row-key.ts';
import { PipelinePlan } from '../../pipeline-plan.ts';
import { writingAll } from '../commit-participant.ts';
import type { BufferedWrite } from './buffered-write.ts';
import type { KeyUse, WriteShape } from './write-shape.ts';

const MAX_STATEMENT_CHARACTERS = 4_000_000;
const UNUSED: Readonly<Record<KeyUse, number>> = { take: -1, free: -1, change: -1, need: -1 };
const KEY_USES = Object.keys(UNUSED) as KeyUse[];

/** Writes that go in one statement. */
interface Step {
  readonly index: number;
  readonly shape: WriteShape;
  /** The lens whose settings the statement needs, or undefined if the table reads no settings. */
  readonly lens: KnownLens | undefined;
  readonly writes: BufferedWrite[];
  characters: number;
}

/**
 * Plans the statements for `writes`, so that constraints check every state that they would check if the writes came one
 * at a time. `shared` is false if all the writes belong to one unit, which may rely on deferred constraints.
 */
export function planWrites(writes: readonly BufferedWrite[], shared = true): PipelinePlan {
  const plan = new PipelinePlan();
  const steps = inSteps(writes);
  const tables = new Set(steps.map(({ shape }) => shape.table));
  // A deferred check would see only the batch's last state. A unit that relies on deferral fails here, and ends up in a
  // dedicated transaction.
  if (shared && [...tables].some(({ facts }) => facts.deferrable))
    plan.add({ sql: 'set constraints all immediate' });

  for (const { shape, lens, writes: own } of steps) {
    const receive = ({ stored }: Result): void => stored.forEach((row, i) => own[i]!.receive!(row));
    plan.add(statementOf(shape, own), lens, shape.returned.length > 0 ? receive : undefined);
  }
  // Only the database can tell what these updates leave in their rows, so the rows are read back.
  const unknown = writes.filter(({ shape, receive }) => receive && shape.kind === 'update');
  for (const [{ rows, lens }, own] of Map.groupBy(unknown, ({ selection }): Selection => selection)) {
    const keys = own.map(({ key }) => key!);
    plan.add(rows.byKeys(keys), lens, ({ stored }) =>
      stored.forEach((row) => own[positionOf(row)]!.receive!(row)),
    );
  }
  for (const table of tables) plan.add(table.assertUnaltered);
  return plan;
}

/**
 * Groups writes into statements. A write joins an earlier statement only if it overtakes no write to the same row, and
 * none that uses the same table's keys in another way.
 */
function inSteps(writes: readonly BufferedWrite[]): Step[] {
  const steps: Step[] = [];
  const latest = new Map<WriteShape, Map<KnownLens | undefined, Step>>();
  const lastOnRow = new Map<string | undefined, number>();
  const lastOnKeys = new Map<string, Record<KeyUse, number>>();

  for (const write of writes) {
    const { shape, name, selection, values } = write;
    let after = name === undefined ? -1 : (lastOnRow.get(name) ?? -1);
    for (const { table, use } of shape.keyUses) {
      const last = lastOnKeys.get(table) ?? UNUSED;
      for (const other of KEY_USES)
        if (other !== use || use === 'change') after = Math.max(after, last[other]);
    }

    const lens = shape.table.facts.readsSettings ? selection.lens : undefined;
    let ofShape = latest.get(shape);
    if (!ofShape) latest.set(shape, (ofShape = new Map()));
    let step = ofShape.get(lens);
    if (!step || step.index <= after || step.characters > MAX_STATEMENT_CHARACTERS) {
      steps.push((step = { index: steps.length, shape, lens, writes: [], characters: 0 }));
      ofShape.set(lens, step);
    }
    step.writes.push(write);
    for (const value of values) step.characters += value?.length ?? 0;

    lastOnRow.set(name, step.index);
    for (const { table, use } of shape.keyUses) {
      let uses = lastOnKeys.get(table);
      if (!uses) lastOnKeys.set(table, (uses = { ...UNUSED }));
      uses[use] = Math.max(uses[use], step.index);
    }
  }
  return steps;
}

function statementOf({ table, kind, columns, sql }: WriteShape, writes: readonly BufferedWrite[]): Statement {
  const arrays = columns.map((_, i) => arrayText(writes.map(({ values }) => values[i] ?? null)));
  if (kind === 'insert')
    return {
      sql,
      parameters: columns.length > 0 ? arrays : [writes.length],
      reused: true,
      table: table.name,
    };
  const parameters = [
    ...keyParameters(
      table,
      writes.map(({ key }) => key!),
    ),
    ...arrays,
  ];
  // The rows are locked, so only a policy could make the statement skip one. With policies, the count of rows is
  // checked.
  if (!table.facts.policies) return { sql, parameters, reused: true, table: table.name };
  return {
    ...writingAll(sql, parameters, writes.length, () => new Error(`A policy hid a row of ${table.name}.`)),
    table: table.name,
  };
}
