import type { EntityMetadata } from '@mikro-orm/core';
import type { Column } from '../../catalog/table.ts';
import type { StoredRow } from '../../connections/result.ts';
import { spelledAs } from '../../mapping/column-text.ts';
import type { BufferedWrite } from './buffered-write.ts';
import type { InsertCheck } from './insert-check.ts';
import type { WriteShape } from './write-shape.ts';

// A right prediction saves one round trip, but a wrong one fails a whole batch. So taken keys must have been this rare.
const CHECKS_AFTER_TAKEN_KEY = 1000;
const LITERAL = /^(\d+|true|false|'[^']*'::(text|character varying))$/;

/** For each shape, a row that a check has found. It has the values of the columns that the shape leaves out. */
const samples = new WeakMap<WriteShape, StoredRow>();
/** For each entity, how many more checks must find their keys free before its inserts are predicted again. */
const checksDue = new WeakMap<EntityMetadata, number>();

/**
 * Gives the row that the check would find if its keys were free, or undefined if the check must be sent. The unique
 * index has the last word: if a key is taken after all, the INSERT fails and the unit runs again with a check.
 */
export function predictInsert({ shape, values }: InsertCheck): StoredRow | undefined {
  const sample = samples.get(shape);
  if (!sample || checksDue.get(shape.table.meta)) return undefined;
  const texts = sample.texts.slice();
  for (const [i, column] of shape.columns.entries()) {
    const text = values[i] ?? null;
    texts[column.index] = text === null ? null : spelledAs(column, text)!;
  }
  return { layout: sample.layout, texts };
}

export function learnFromCheck({ shape, found }: InsertCheck): void {
  const { meta, mapped } = shape.table;
  checksDue.set(meta, found ? Math.max(0, (checksDue.get(meta) ?? 0) - 1) : CHECKS_AFTER_TAKEN_KEY);
  if (!found || samples.has(shape)) return;
  if (mapped.every((column) => shape.columns.includes(column) || hasConstantDefault(column)))
    samples.set(shape, found);
}

/** Stops predicting for a while, after these writes have failed. Tells whether any of them was predicted. */
export function learnFromFailure(writes: readonly BufferedWrite[]): boolean {
  const predicted = writes.filter(({ isPredicted }) => isPredicted);
  for (const { shape } of predicted) checksDue.set(shape.table.meta, CHECKS_AFTER_TAKEN_KEY);
  return predicted.length > 0;
}

function hasConstantDefault({ hasDefault, defaultSql }: Column): boolean {
  return !hasDefault || LITERAL.test(defaultSql!);
}
