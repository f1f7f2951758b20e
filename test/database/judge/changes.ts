import { raw } from '@mikro-orm/core';
import { Refusal, show, THROWN } from './answers.ts';
import type { Random } from './random.ts';
import type { Named } from './selection.ts';
import { literal, type Table } from './table.ts';
import type { Assignments, Texts, SqlReference } from './sql-reference.ts';
import { valueOf } from './value-types.ts';

/** A change of one row: to its entity, and as the SET of an UPDATE. */
export interface Change {
  readonly text: string;
  apply(this: void, entity: any): void;
  assign(row: Texts, reference: SqlReference): Assignments;
}

export interface ChangeKind extends Named {
  readonly weight: number;
  /** Undefined where the table has no column for it. */
  make(table: Table, random: Random): Change | undefined;
}

// From 0, 40 and 90 these cross the limits that features set, and come back.
export const anAmount = (random: Random) => random.pick([100, -100, 50, -30, 5, -50]);

export function add(amount: number): Change {
  return {
    text: `n += ${amount}`,
    apply: (entity) => void (entity.n += amount),
    assign: (row): Assignments => (amount === 0 ? {} : { n: `${Number(row.n) + amount}` }),
  };
}

function set(table: Table, random: Random): Change | undefined {
  const columns = table.columns.filter(({ writable }) => writable);
  if (columns.length === 0) return undefined;
  // A feature's own column comes last.
  const { name, type, writable } = random.chance(30) ? columns.at(-1)! : random.pick(columns);
  const text = random.pick(writable!);
  return {
    text: `${name} = ${show(valueOf(type, text))}`,
    apply: (entity) => void (entity[name] = valueOf(type, text)),
    assign(row, reference) {
      if (show(valueOf(type, row[name]!)) === show(valueOf(type, text))) return {};
      // Another spelling of the stored value may or may not count as a change.
      if (text !== null && type.rewritten?.[text] === row[name] && reference.choose(2) === 1) return {};
      return { [name]: literal(text) };
    },
  };
}

function editInPlace(table: Table, random: Random): Change | undefined {
  const [column] = random.shuffle(table.columns.filter(({ type }) => type.edit));
  if (!column) return undefined;
  const { name, type } = column;
  return {
    text: `edit ${name} in place, as ${type.edit!.sql(name)}`,
    apply(entity) {
      if (entity[name]) type.edit!.apply(entity[name]);
    },
    assign: (row) => (row[name] === null ? {} : { [name]: type.edit!.sql(name) }),
  };
}

function both(first: Change, second: Change | undefined): Change | undefined {
  return (
    second && {
      text: `${first.text}; ${second.text}`,
      apply: (entity) => [first, second].forEach(({ apply }) => apply(entity)),
      assign: (row, reference) => ({ ...first.assign(row, reference), ...second.assign(row, reference) }),
    }
  );
}

function throwIf(condition: string, holds: (n: number) => boolean, change: Change): Change {
  const check = (n: number) => {
    if (holds(n)) throw new Refusal(THROWN);
  };
  return {
    text: `${change.text}; throw if ${condition}`,
    apply(entity) {
      const { n } = entity;
      change.apply(entity);
      check(n);
    },
    assign(row, reference) {
      check(Number(row.n));
      return change.assign(row, reference);
    },
  };
}

function addInSql(amount: number): Change {
  return {
    text: `n = raw('n + ${amount}')`,
    apply: (entity) => void (entity.n = raw(`n + ${amount}`)),
    assign: () => ({ n: `n + ${amount}` }),
  };
}

export const addAndSet = (amount: number, table: Table, random: Random) =>
  both(add(amount), set(table, random));

export const CHANGES: readonly ChangeKind[] = [
  { name: 'add', weight: 6, make: (_, random) => add(anAmount(random)) },
  { name: 'set', weight: 5, make: set },
  { name: 'edit-in-place', weight: 3, make: editInPlace },
  {
    name: 'add-and-set',
    weight: 2,
    make: (table, random) => addAndSet(anAmount(random), table, random),
  },
  { name: 'raw', weight: 1, make: (_, random) => addInSql(anAmount(random)) },
  { name: 'no-change', weight: 1, make: () => add(0) },
  {
    name: 'throwing-change',
    weight: 1,
    make: (table, random) => throwIf('n was under 50', (n) => n < 50, set(table, random) ?? add(5)),
  },
];
