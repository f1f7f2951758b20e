import { raw } from '@mikro-orm/core';
import { badInput } from '../../../core/breakwater-error.ts';
import { stringifyJson } from '../../../core/values/exact-json.ts';
import type { Fields } from '../../../database/orm/entities.ts';

const OPERATORS: Readonly<Record<string, string>> = {
  eq: '$eq',
  ne: '$ne',
  lt: '$lt',
  lte: '$lte',
  gt: '$gt',
  gte: '$gte',
  in: '$in',
  notIn: '$nin',
  containsAll: '$contains',
};

/** Converts a filter of the API into MikroORM conditions, all of which must hold. */
export function conditionsOf(filter: object, propertyOf: (field: string) => string, never: Fields): Fields[] {
  const whole = (inner: object): Fields[] => conditionsOf(inner, propertyOf, never);
  return Object.entries(filter).flatMap(([field, given]: [string, unknown]): Fields[] => {
    if (given == null) return [];
    if (field === 'and') return (given as object[]).flatMap(whole);
    if (field !== 'or')
      return Object.entries(given).map(([name, value]) => ({
        [propertyOf(field)]: comparison(field, name, value),
      }));
    // MikroORM drops an empty condition, even inside `$or`, so alternatives that are always true or absent are handled
    // here.
    const choices = (given as object[]).map(whole);
    if (choices.some(({ length }) => length === 0)) return [];
    return [choices.length === 0 ? never : { $or: choices.map(($and) => ({ $and })) }];
  });
}

function comparison(field: string, name: string, value: unknown): Fields {
  // Ignoring a null would return every row to a client that meant only the rows with no value.
  if (value === null) throw badInput(field, `can't be compared with null by ${name}: use isNull`);
  if (name === 'isNull') return { [value ? '$eq' : '$ne']: null };
  if (name === 'startsWith') return { $like: `${(value as string).replaceAll(/[\\%_]/g, '\\$&')}%` };
  // MikroORM would take an object's members for paths.
  if (name === 'contains') return { $contains: raw('?::jsonb', [stringifyJson(value)]) };
  return { [OPERATORS[name]!]: value };
}
