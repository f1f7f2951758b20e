import { Refusal, THROWN } from './answers.ts';
import type { Call, CallKind } from './call.ts';
import { add, anAmount } from './changes.ts';
import { loading } from './loading.ts';
import { update } from './single-calls.ts';
import type { CallGenerator, Target } from './call-generator.ts';
import { needsSql, whereKey } from './table.ts';

/** Reads all the rows, and changes the first. */
export function readAndChange(
  generator: CallGenerator,
  rows: Target[],
  change = generator.change(rows[0]!.table),
): Call {
  const load = loading(generator, ...rows);
  return {
    text: `unit: ${load.text}; the first: ${change.text}`,
    run: (db) =>
      db.unitOfWork(async (tx) => {
        const loaded = await load.run(tx);
        change.apply(loaded.rows[0]);
        return loaded.seen;
      }),
    async reference(reference) {
      const loaded = await load.reference(reference);
      await reference.update(rows[0]!, change.assign(loaded.rows[0]!, reference));
      return loaded.seen;
    },
  };
}

const addBySql = (row: Target, amount: number) =>
  `update ${row.table.name} set n = n + ${amount} where ${whereKey(row)}`;

export const CHANGING_UNITS: readonly CallKind[] = [
  { name: 'change-one', make: (generator) => readAndChange(generator, [generator.row()]) },
  {
    name: 'read-two-write-one',
    make(generator) {
      const row = generator.row();
      return readAndChange(generator, [row, generator.otherThan(row)], add(anAmount(generator.random)));
    },
  },
  {
    name: 'transfer',
    make(generator) {
      const from = generator.row();
      const to = generator.otherThan(from);
      const load = loading(generator, from, to);
      const amount = Math.abs(anAmount(generator.random));
      const least = generator.random.pick([amount, -Infinity]);
      return {
        text: `unit: ${load.text}; move ${amount} if the first has ${least}`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const { rows, seen, giveUp } = await load.run(tx);
            if (rows[0].n < least) giveUp();
            rows[0].n -= amount;
            rows[1].n += amount;
            return seen;
          }),
        async reference(reference) {
          const { rows, seen, giveUp } = await load.reference(reference);
          if (Number(rows[0]!.n) < least) giveUp();
          await reference.updateBoth([from, to], [Number(rows[0]!.n) - amount, Number(rows[1]!.n) + amount]);
          return seen;
        },
      };
    },
  },
  {
    name: 'nested-update',
    make(generator) {
      const first = generator.row();
      const nested = update(first, generator.change(first.table));
      const second = generator.row();
      const load = loading(generator, second);
      const change = add(anAmount(generator.random));
      return {
        text: `unit: ${nested.text}; ${load.text}; ${change.text}`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const updated = await nested.run(db);
            const { rows, seen } = await load.run(tx, { afterWrite: true });
            change.apply(rows[0]);
            return `${updated}, ${seen}`;
          }),
        async reference(reference, outcome) {
          const updated = await nested.reference(reference, outcome);
          const { rows, seen } = await load.reference(reference);
          await reference.update(second, change.assign(rows[0]!, reference));
          return `${updated}, ${seen}`;
        },
      };
    },
  },
  {
    name: 'query',
    make(generator) {
      const read = generator.row();
      const load = loading(generator, read);
      // First rows are always there, so the statement rests on no row's absence.
      const table = generator.schema.noUpdateBySql ? generator.schema.side : generator.table();
      const sql = addBySql(generator.target(table, 0), anAmount(generator.random));
      return {
        text: `unit: ${load.text}; tx.query(${sql})`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            const { seen } = await load.run(tx);
            await tx.query(sql);
            return seen;
          }),
        async reference(reference) {
          const { seen } = await load.reference(reference);
          await reference.run(sql);
          return seen;
        },
      };
    },
  },
  {
    name: 'caught-transactional',
    make(generator) {
      const kept = generator.row();
      const undone = generator.otherThan(kept, (row) => !needsSql(row));
      const where = () =>
        Object.fromEntries(
          undone.table.keyColumns.map(({ name, type }, i) => [name, type.read(undone.key[i]!)]),
        );
      const outer = readAndChange(generator, [kept]);
      return {
        ...outer,
        text: `${outer.text}; before that, em.transactional() flushes n += 7 of ${undone.text}, and throws`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            await tx.em
              .transactional(async (em) => {
                const entity: any = await em.findOne(undone.entity, where());
                if (entity) entity.n += 7;
                await em.flush();
                throw new Refusal(THROWN);
              })
              .catch(() => {});
            return outer.run(db);
          }),
      };
    },
  },
  {
    name: 'flush-and-throw',
    make(generator) {
      const inner = readAndChange(generator, [generator.row()]);
      return {
        text: `${inner.text}; flush; throw`,
        run: (db) =>
          db.unitOfWork(async (tx) => {
            await inner.run(db);
            await tx.em.flush();
            throw new Refusal(THROWN);
          }),
        async reference(reference, outcome) {
          await inner.reference(reference, outcome);
          throw new Refusal(THROWN);
        },
      };
    },
  },
];

/** PostgreSQL keeps serializable transactions in order only with each other, so they get rounds of their own. */
export const SERIALIZABLE_UNIT: CallKind = {
  name: 'serializable',
  make(generator) {
    const row = generator.row(({ table }) => table === generator.schema.main);
    const load = loading(generator, row);
    const total = (rows: any[]) => rows.reduce((sum, { n }) => sum + Number(n), 0);
    const options: object = { isolation: 'serializable', retries: 8 };
    return {
      text: `serializable unit: find all; ${load.text}; n = their total % 50 + 1`,
      run: (db) =>
        db.unitOfWork(async (tx) => {
          const sum = total(await db.find(row.entity, {}));
          (await load.run(tx)).rows[0].n = (sum % 50) + 1;
          return `${sum}`;
        }, options),
      async reference(reference) {
        const sum = total(await reference.select(row.table, 'true'));
        const before = (await load.reference(reference)).rows[0]!;
        await reference.update(row, add((sum % 50) + 1 - Number(before.n)).assign(before, reference));
        return `${sum}`;
      },
    };
  },
};
