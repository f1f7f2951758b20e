import type { Db } from '../../../src/database/db.ts';
import { Refusal, show, showRow } from './answers.ts';
import type { Call, CallKind } from './call.ts';
import type { Change } from './changes.ts';
import type { CallGenerator, Target } from './call-generator.ts';
import { literal, type Table } from './table.ts';
import { showTexts } from './sql-reference.ts';
import { writableValues } from './value-types.ts';

export function update(row: Target, change: Change): Call {
  return {
    text: `update ${row.text}: ${change.text}`,
    run: async (db) => showRow(row.table, await db.update(row.entity, row.id(), change.apply)),
    async reference(reference) {
      const before = await reference.lock(row);
      if (!before) throw new Refusal('NOT_FOUND');
      await reference.update(row, change.assign(before, reference));
      return showTexts(row.table, await reference.get(row));
    },
  };
}

function condition({ random }: CallGenerator, table: Table) {
  const [column] = random.shuffle(
    table.columns.filter(({ type, writable }) => writable && !type.unsearchable),
  );
  if (!column || random.chance(60)) {
    const least = random.pick([-1000, 1, 90]);
    return { where: () => ({ n: { $gte: least } }), sql: `n >= ${least}` };
  }
  const { name, type } = column;
  const text = random.pick(writableValues({ ...type, refused: [] }));
  return { where: () => ({ [name]: type.read(text) }), sql: `${name} = ${literal(text)}` };
}

async function count(db: Db & { count?: (...args: any[]) => Promise<number> }, entity: any, where: object) {
  return db.count ? db.count(entity, where) : (await db.find(entity, where)).length;
}

export const UPDATE: CallKind = {
  name: 'update',
  make(generator) {
    const row = generator.row();
    return update(row, generator.change(row.table));
  },
};

export const READS: readonly CallKind[] = [
  {
    name: 'get',
    make(generator) {
      const row = generator.row();
      return {
        text: `get ${row.text}`,
        onlyReads: true,
        run: async (db) => showRow(row.table, await db.get(row.entity, row.id())),
        reference: async (reference) => showTexts(row.table, await reference.get(row)),
      };
    },
  },
  {
    name: 'find',
    make(generator) {
      const table = generator.table();
      const { where, sql } = condition(generator, table);
      const list = (rows: string[]) => `[${rows.sort().join(', ')}]`;
      return {
        text: `find ${table.name} ${show(where())}`,
        onlyReads: true,
        run: async (db) => list((await db.find(table.entity, where())).map((row) => showRow(table, row))),
        reference: async (reference) =>
          list((await reference.select(table, sql)).map((row) => showTexts(table, row))),
      };
    },
  },
  {
    name: 'count',
    make(generator) {
      const table = generator.table();
      const { where, sql } = condition(generator, table);
      return {
        text: `count ${table.name} ${show(where())}`,
        onlyReads: true,
        run: async (db) => show(await count(db, table.entity, where())),
        reference: async (reference) => show((await reference.select(table, sql)).length),
      };
    },
  },
];
