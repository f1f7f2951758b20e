import { type CallOutcome, Refusal, showRow, THROWN } from './answers.ts';
import type { Call, CallKind } from './call.ts';
import { add } from './changes.ts';
import { loading } from './loading.ts';
import type { NewRow, CallGenerator, Target } from './call-generator.ts';
import { literal } from './table.ts';
import { showTexts } from './sql-reference.ts';

/** The answer is the key, if the database made it. Sequences have gaps, so the SQL reference takes the engine's. */
function creation(row: NewRow) {
  const { generated, keys } = row.table.key;
  const keyFor = (outcome: CallOutcome) =>
    'value' in outcome ? outcome.value.split(' ')[0]! : keys.at(-1)![0]!;
  return {
    answer: (entity: any) => (generated ? `${entity.k1}` : 'created'),
    referenceAnswer: (outcome: CallOutcome) => (generated ? keyFor(outcome) : 'created'),
    referenceValues: (outcome: CallOutcome) =>
      generated ? { ...row.values, k1: literal(keyFor(outcome)) } : row.values,
  };
}

/** Creates the row with one key, unless the row with the other is there. */
export function createUnless(generator: CallGenerator, own: number, other: number): Call {
  const { main, side } = generator.schema;
  const table = main.key.generated ? side : main;
  const [row, rival] = [generator.newRow(table, own), generator.target(table, other)];
  return {
    text: `unit: unless get ${rival.text}, create ${row.text}`,
    run: (db) =>
      db.unitOfWork(async (tx) => {
        if (await tx.get(rival.entity, rival.id())) throw new Refusal(THROWN);
        tx.create(table.entity, row.data());
        return 'created';
      }),
    async reference(reference) {
      if (await reference.get(rival)) throw new Refusal(THROWN);
      await reference.insert(table, row.values);
      return 'created';
    },
  };
}

/** The engine may predict the second insert, if it is like the first and the first was free. */
export function lockAndInsertTwice(counted: Target, first: NewRow, second: NewRow): Call {
  return {
    text: `unit: lock ${counted.text}; insertIfAbsent ${first.text} and ${second.text}; n += 5`,
    run: (db) =>
      db.unitOfWork(async (tx) => {
        const locked: any = await tx.lock(counted.entity, counted.id());
        if (!locked) throw new Refusal(THROWN);
        const seen = [showRow(counted.table, locked)];
        for (const row of [first, second])
          seen.push(showRow(row.table, await tx.insertIfAbsent(row.table.entity, row.data())));
        locked.n += 5;
        return seen.join(', ');
      }),
    async reference(reference) {
      const locked = await reference.lock(counted);
      if (!locked) throw new Refusal(THROWN);
      const seen = [showTexts(counted.table, locked)];
      for (const row of [first, second]) {
        const isNew = await reference.insertIfAbsent(row.table, row.values);
        seen.push(isNew ? showTexts(row.table, await reference.get(row)) : 'null');
      }
      await reference.update(counted, add(5).assign(locked, reference));
      return seen.join(', ');
    },
  };
}

export const CREATING_UNITS: readonly CallKind[] = [
  {
    name: 'create',
    make(generator) {
      const row = generator.newRow();
      const { answer, referenceAnswer, referenceValues } = creation(row);
      return {
        text: `unit: create ${row.text}`,
        run: async (db) => answer(await db.unitOfWork((tx) => tx.create(row.table.entity, row.data()))),
        async reference(reference, outcome) {
          await reference.insert(row.table, referenceValues(outcome));
          return referenceAnswer(outcome);
        },
      };
    },
  },
  {
    name: 'change-and-create',
    make(generator) {
      const row = generator.newRow();
      const counted = generator.selection.allows('create-loaded-key')
        ? generator.row()
        : generator.otherThan(row);
      const load = loading(generator, counted);
      const { answer, referenceAnswer, referenceValues } = creation(row);
      return {
        text: `unit: ${load.text}; n += 5; create ${row.text}`,
        async run(db) {
          const { entity, seen } = await db.unitOfWork(async (tx) => {
            const loaded = await load.run(tx);
            loaded.rows[0].n += 5;
            return { entity: tx.create(row.table.entity, row.data()), seen: loaded.seen };
          });
          return `${answer(entity)} ${seen}`;
        },
        async reference(reference, outcome) {
          const { rows, seen } = await load.reference(reference);
          await reference.inEitherOrder(
            () => reference.insert(row.table, referenceValues(outcome)),
            () => reference.update(counted, add(5).assign(rows[0]!, reference)),
          );
          return `${referenceAnswer(outcome)} ${seen}`;
        },
      };
    },
  },
  {
    name: 'insert-if-absent',
    make(generator) {
      const [row, counted] = [generator.newRow(), generator.row()];
      if (generator.schema.noInsertIfAbsent || row.table.key.generated) return undefined;
      const load = loading(generator, counted);
      return {
        text: `unit: if insertIfAbsent ${row.text}, ${load.text}; n += 5`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const inserted = showRow(row.table, await tx.insertIfAbsent(row.table.entity, row.data()));
            if (inserted === 'null') return inserted;
            const { rows, seen } = await load.run(tx, { afterWrite: true });
            rows[0].n += 5;
            return `${inserted}, ${seen}`;
          }),
        async reference(reference) {
          if (!(await reference.insertIfAbsent(row.table, row.values))) return 'null';
          const inserted = showTexts(row.table, await reference.get(row));
          const { rows, seen } = await load.reference(reference);
          await reference.update(counted, add(5).assign(rows[0]!, reference));
          return `${inserted}, ${seen}`;
        },
      };
    },
  },
  {
    name: 'lock-and-insert-twice',
    make(generator) {
      const first = generator.newRow();
      if (generator.schema.noInsertIfAbsent || first.table.key.generated) return undefined;
      return lockAndInsertTwice(generator.row(), first, generator.newRow(first.table, undefined, first));
    },
  },
  {
    name: 'remove',
    make(generator) {
      const row = generator.removable();
      const load = loading(generator, row);
      return {
        text: `unit: ${load.text}; remove it`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const { rows, seen } = await load.run(tx);
            tx.remove(rows[0]);
            return seen;
          }),
        async reference(reference) {
          const { seen } = await load.reference(reference);
          await reference.remove(row);
          return seen;
        },
      };
    },
  },
  {
    name: 'merge',
    make(generator) {
      const removed = generator.removable();
      const kept = generator.otherThan(removed);
      const load = loading(generator, kept, removed);
      return {
        text: `unit: ${load.text}; add the second to the first, and remove it`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const { rows, seen } = await load.run(tx);
            rows[0].n += rows[1].n;
            tx.remove(rows[1]);
            return seen;
          }),
        async reference(reference) {
          const { rows, seen } = await load.reference(reference);
          await reference.inEitherOrder(
            () => reference.update(kept, add(Number(rows[1]!.n)).assign(rows[0]!, reference)),
            () => reference.remove(removed),
          );
          return seen;
        },
      };
    },
  },
];
