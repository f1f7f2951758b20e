import { isDate } from 'node:util/types';
import {
  DecimalType,
  type EntityMetadata,
  type EntityProperty,
  type Platform,
  UnitOfWork,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import {
  addMicroseconds,
  copyDate,
  microsecondsOf,
  spellingMicroseconds,
  withMicroseconds,
} from '../../core/values/exact-date.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import type { Row } from '../connections/result.ts';
import { isToOne } from './entities.ts';

/** The greatest and the least `Date` stand for 'infinity' and '-infinity'. */
export const LAST_TIME = 8.64e15;

const patched = new WeakSet<object>();

/** Patches the places where MikroORM rounds a value or can't read one. Other values behave as before. */
export function keepValuesExact(em: EntityManager): void {
  const platform = em.getPlatform();
  if (patched.has(platform)) return;
  patched.add(platform);
  keepTimes(platform);
  platform.convertJsonToDatabaseValue = (value) => {
    // `stringifyJson` is slower, and is needed only for a bigint, on which JSON.stringify throws.
    try {
      return JSON.stringify(value);
    } catch {
      return stringifyJson(value);
    }
  };
  const escape = platform.escape.bind(platform);
  platform.escape = (value) =>
    escape(typeof value === 'number' && !Number.isFinite(value) ? String(value) : value);
  const metas = [...em.getMetadata().getAll().values()];
  for (const { customType } of metas.flatMap(({ props }) => props)) {
    // MikroORM compares decimals as floats, and so misses a change in the last digits.
    if (customType instanceof DecimalType) customType.compareValues = (a, b) => String(a) === String(b);
  }
  compareMicroseconds(em);
  keepTimesInKeys(em, metas);
}

/** Formats a time for a statement, in the time zone that MikroORM uses for columns without one. */
export function timeText(platform: Platform, date: Date): string {
  return (platform as Platform & { formatDate(date: Date): string }).formatDate(date);
}

function keepTimes(platform: Platform): void {
  const parse = platform.parseDate.bind(platform);
  const format = (platform as Platform & { formatDate(date: Date): string }).formatDate.bind(platform);

  platform.parseDate = (value) => {
    if (typeof value !== 'string') return parse(value);
    // MikroORM has appended the time zone after " BC", where its parser doesn't accept it.
    const date = parse(value.includes(' BC') ? `${value.replace(' BC', '')} BC` : value);
    if (date instanceof Date && !Number.isNaN(date.getTime())) {
      const microseconds = /\.\d{3}(\d{1,3})/.exec(value)?.[1];
      return microseconds ? withMicroseconds(date, Number(microseconds.padEnd(3, '0'))) : date;
    }
    if (value.startsWith('-infinity')) return new Date(-LAST_TIME);
    return /^(infinity|\d{6}-)/.test(value) ? new Date(LAST_TIME) : date;
  };

  const formatDate = (date: Date): string => {
    if (Math.abs(date.getTime()) === LAST_TIME) return date.getTime() > 0 ? 'infinity' : '-infinity';
    if (platform.getTimezone() !== 'Z') return addMicroseconds(format(date), date);
    const year = date.getUTCFullYear();
    const iso = Date.prototype.toISOString.call(date);
    const rest = addMicroseconds(iso.slice(iso.indexOf('-', 1)), date);
    return year > 0 ? String(year).padStart(4, '0') + rest : `${String(1 - year).padStart(4, '0')}${rest} BC`;
  };
  Object.assign(platform, { formatDate });
}

interface ComparatorInternals {
  wrap(name: string): string;
  getGenericComparator(member: string, differs: string): string;
  getPropertyComparator(prop: EntityProperty, context: Map<string, unknown>): string;
}

// oxlint-disable-next-line typescript/unbound-method
const { normalizeEntityData } = UnitOfWork.prototype;

/** MikroORM copies each time in its record of a row, and loses the microseconds. */
function normalizeExactly(this: UnitOfWork, meta: EntityMetadata, data: Row): void {
  let exact: Row | undefined;
  for (const name in data) {
    const value = data[name];
    if (value instanceof Date && microsecondsOf(value) > 0) (exact ??= {})[name] = copyDate(value);
  }
  normalizeEntityData.call(this, meta, data);
  Object.assign(data, exact);
}

/** Patches this manager's unit of work alone, because the prototype also serves the host's own MikroORM. */
export function recordTimesExactly(em: EntityManager): EntityManager {
  (em.getUnitOfWork(false) as { normalizeEntityData: unknown }).normalizeEntityData = normalizeExactly;
  return em;
}

/** MikroORM compares times by milliseconds, so it would drop a change of only microseconds. */
function compareMicroseconds(em: EntityManager): void {
  const comparator = em.getComparator() as unknown as ComparatorInternals;
  const usual = comparator.getPropertyComparator.bind(comparator);
  comparator.getPropertyComparator = (prop, context) => {
    if (prop.kind !== 'scalar' || prop.primary || !isTime(prop)) return usual(prop, context);
    context.set(
      'isOtherTime',
      (a: Date, b: Date) =>
        a.valueOf() !== b.valueOf() || (isDate(a) && isDate(b) && microsecondsOf(a) !== microsecondsOf(b)),
    );
    const member = comparator.wrap(prop.name);
    return comparator.getGenericComparator(member, `isOtherTime(last${member}, current${member})`);
  };
}

/**
 * Keeps the microseconds of a time in a key, so that it names the right row in the identity map, in JSON and in
 * relations.
 */
function keepTimesInKeys(em: EntityManager, metas: readonly EntityMetadata[]): void {
  const platform = em.getPlatform();
  const comparator = em.getComparator();
  const zone = platform.getTimezone() === 'Z' ? 'Z' : '';
  const parseKeyTime = (text: string): Date =>
    spellingMicroseconds(platform.parseDate(/:.*[+Z-]/.test(text) ? text : text + zone));

  const mappers = new Map<EntityMetadata, (row: Row) => unknown>();
  const getMapper = comparator.getResultMapper.bind(comparator);
  for (const meta of metas.filter(({ embeddable, virtual }) => !embeddable && !virtual)) {
    const columns = keyTimeColumns(meta);
    if (columns.length === 0) continue;
    mappers.set(meta, (row) => {
      const exact = { ...row };
      for (const name of columns) if (typeof row[name] === 'string') exact[name] = parseKeyTime(row[name]);
      return getMapper(meta)(exact);
    });
  }
  if (mappers.size > 0)
    comparator.getResultMapper = ((meta: EntityMetadata) => mappers.get(meta) ?? getMapper(meta)) as never;
}

function isTime({ runtimeType, customType }: EntityMetadata['props'][number]): boolean {
  return runtimeType === 'Date' && !customType;
}

/** Lists the time columns of the entity's own key, and of the keys that it refers to. */
function keyTimeColumns(meta: EntityMetadata): string[] {
  return meta.props.flatMap((prop) => {
    if (!isToOne(prop)) return prop.primary && isTime(prop) ? prop.fieldNames : [];
    if (!prop.owner || prop.polymorphic || prop.targetKey) return [];
    const parts = prop.targetMeta!.getPrimaryProps(true);
    return prop.fieldNames.filter((_, i) => parts[i] && isTime(parts[i]));
  });
}
