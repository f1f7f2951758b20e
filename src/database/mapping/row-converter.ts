import type { EntityProperty } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { parseJson } from '../../core/values/exact-json.ts';
import { copyData } from '../../core/values/plain-data.ts';
import type { Table } from '../catalog/table.ts';
import { type Layout, parseRow, type StoredRow } from '../connections/result.ts';
import { scratchManager } from '../orm/bound-manager.ts';
import { type Fields, isToOne, loadEntity, rowMapper } from '../orm/entities.ts';
import { snapshotOf, snapshotProperties } from './snapshot.ts';

type Convert = (value: never) => unknown;
type Form = 'snapshot' | 'data';
type Converter = (row: StoredRow) => Fields;

interface SharedRow extends StoredRow {
  readonly parsed?: unknown[];
}

/**
 * Marks a row that several callers get. Its JSON is then parsed once and copied for each, which takes a fifth of the
 * time.
 */
export function forSharing({ layout, texts }: StoredRow): SharedRow {
  return { layout, texts, parsed: [] };
}

const converters = new WeakMap<Table, Converter>();
const dataConverters = new WeakMap<Table, Converter | null>();

/**
 * Gives the function that makes a row's snapshot. It runs no load hooks, so use it only for entities that have none.
 */
export function converterFor(em: EntityManager, table: Table): Converter {
  let converter = converters.get(table);
  if (!converter)
    converters.set(table, (converter = direct(em, table, 'snapshot') ?? throughEntity(em, table)));
  return converter;
}

/**
 * Gives a row's values by property, as MikroORM's hydrator takes them, or undefined if only MikroORM can map the row.
 */
export function entityData(em: EntityManager, table: Table, row: StoredRow): Fields | undefined {
  let converter = dataConverters.get(table);
  if (converter === undefined) dataConverters.set(table, (converter = direct(em, table, 'data') ?? null));
  return converter?.(row);
}

function throughEntity(em: EntityManager, table: Table): Converter {
  return (row) => snapshotOf(loadEntity(scratchManager(em), table, parseRow(row)));
}

/**
 * Converts rows without creating entities, which would be most of a read's cost. Gives undefined if only an entity can
 * compute the values, as with inheritance, embeddables and accessors.
 */
function direct(em: EntityManager, table: Table, form: Form): Converter | undefined {
  const { meta } = table;
  if (meta.root.inheritanceType || meta.forceConstructor || em.config.get('forceUndefined')) return undefined;
  const properties = snapshotProperties(meta);
  if (!properties.every(isDirect)) return undefined;

  const compiled = new WeakMap<Layout, Converter>();
  return (row) => {
    const { layout } = row;
    let convert = compiled.get(layout);
    if (!convert) compiled.set(layout, (convert = compile(em, table, properties, layout, form)));
    return convert(row);
  };
}

/** Generates one object literal, so that all snapshots of a table share one hidden class in V8. */
function compile(
  em: EntityManager,
  table: Table,
  properties: readonly EntityProperty[],
  layout: Layout,
  form: Form,
): Converter {
  const steps: Convert[] = [];
  const fields = properties.map((prop) => {
    const at = layout.names.lastIndexOf(prop.fieldNames[0]!);
    if (at < 0) return `${JSON.stringify(prop.name)}: undefined`;
    const target = isToOne(prop) ? prop.targetMeta!.getPrimaryProp() : prop;
    const isJson = layout.parsers[at] === parseJson;
    const parse = isJson ? (row: SharedRow): unknown => jsonIn(row, at) : layout.parsers[at]!;
    let value = isJson ? 'row' : `texts[${at}]`;
    for (const step of [parse, ...stepsFor(em, table, prop, target, form)])
      value = `step${steps.push(step) - 1}(${value})`;
    if (form === 'snapshot' && target !== prop && !prop.mapToPk)
      value = `{ ${JSON.stringify(target.name)}: ${value} }`;
    return `${JSON.stringify(prop.name)}: texts[${at}] === null ? null : ${value}`;
  });
  // oxlint-disable-next-line typescript/no-implied-eval
  const make = new Function(
    ...steps.map((_, i) => `step${i}`),
    `return (row) => { const { texts } = row; return { ${fields.join(', ')} }; };`,
  );
  return make(...steps) as Converter;
}

function jsonIn({ texts, parsed }: SharedRow, at: number): unknown {
  return parsed ? copyData((parsed[at] ??= parseJson(texts[at]!))) : parseJson(texts[at]!);
}

function stepsFor(
  em: EntityManager,
  { meta, platform }: Table,
  prop: EntityProperty,
  target: EntityProperty,
  form: Form,
): Convert[] {
  const steps: Convert[] = [];
  if (prop === target && (prop.runtimeType === 'Date' || prop.runtimeType === 'boolean')) {
    const map = rowMapper(em, meta);
    const field = prop.fieldNames[0]!;
    steps.push((value) => map({ [field]: value })[prop.name]);
  }
  const { customType } = target;
  const context = { key: target.name, mode: 'hydration' } as const;
  if (customType && form === 'snapshot')
    steps.push((value) => (value === null ? null : customType.convertToJSValue(value, platform, context)));
  return steps;
}

function isDirect(prop: EntityProperty): boolean {
  if (prop.getter || prop.setter || prop.accessor || prop.hydrate === false || prop.persist === false)
    return false;
  if (!isToOne(prop)) return prop.kind === 'scalar' && !prop.array && !prop.formula;
  const target = prop.targetMeta;
  return (
    !prop.polymorphic &&
    !prop.targetKey &&
    !target?.compositePK &&
    target?.getPrimaryProp().kind === 'scalar' &&
    target.getPrimaryProp().runtimeType !== 'Date'
  );
}
