import { defineDeferredTable } from './deferred-constraints.ts';
import { type Feature, FEATURES, type Site } from './features.ts';
import { INT_KEY, KEY_TYPES } from './key-types.ts';
import { LAYOUTS, type Limits, ONE_TABLE } from './layouts.ts';
import { Random } from './random.ts';
import type { Selection } from './selection.ts';
import { type Column, defineTable, insertSeeds, SEEDED_ROWS, type Table } from './table.ts';
import { VALUE_TYPES, type ValueType, writableValues } from './value-types.ts';

/** A few tables that know of no others. */
export interface Schema extends Limits {
  readonly number: number;
  /** The names of what it is made of. */
  readonly parts: readonly string[];
  readonly main: Table;
  readonly side: Table;
  readonly deferred: Table;
  readonly hasPolicies: boolean;
  readonly sql: string;
  /** Runs once the engine has worked on the tables. */
  readonly lateSql: string;
  /** A query for every stored row, as text. */
  readonly everyRow: string;
}

export interface GeneratorOptions {
  readonly seed: string;
  readonly selection: Selection;
  readonly extensions: readonly string[];
}

const PLAIN_EVERY = 3;
const VALUES_PER_PLAIN_TABLE = 3;

/** This many schemas have every feature, and on plain tables every type and key. */
export const SCHEMAS_FOR_EVERYTHING =
  PLAIN_EVERY *
  Math.ceil(
    Math.max(
      FEATURES.length / (PLAIN_EVERY - 1),
      KEY_TYPES.length,
      VALUE_TYPES.length / VALUES_PER_PLAIN_TABLE,
    ),
  );

export function makeSchema(generatorOptions: GeneratorOptions, number: number): Schema {
  const random = new Random(`${generatorOptions.seed} schema ${number}`);
  const { key, types, layout, features } = chooseParts(generatorOptions, number, random);
  const prefix = random.chance(30) ? `s${number}.` : `s${number}_`;
  const common = () => ({
    amounts: random.shuffle(['0', '40', '90']),
    versioned: random.chance(40) && generatorOptions.selection.allows('version'),
  });
  const side = defineTable(`${prefix}side`, { key: INT_KEY, more: [], ...common() });
  const more = [
    ...types.map((type, i) => valueColumn(`v${i + 1}`, narrowed(type, generatorOptions.selection), random)),
    ...features.flatMap((feature) => feature.columns?.(side) ?? []),
  ];
  const main = defineTable(`${prefix}main`, { key, more, ...common() });

  const deferred = defineDeferredTable(`${prefix}deferred`);

  const site: Site = { ...layout.build(main), main, side, audit: `${prefix}audit` };
  const late = features.filter(
    ({ canBeLate }) => random.chance(25) && canBeLate && generatorOptions.selection.allows('late'),
  );
  const sqlOf = (some: Feature[]) => some.flatMap((feature) => feature.sql?.(site) ?? []);
  const sql = [
    prefix.endsWith('.') ? `create schema s${number};` : '',
    `create table ${site.audit} (line text);`,
    ONE_TABLE.build(side).sql.trim(),
    insertSeeds(side, side.name),
    deferred.sql,
    site.sql.trim(),
    insertSeeds(main, site.keyed),
    ...sqlOf(features.filter((feature) => !late.includes(feature))),
  ];
  const stored = new Set([site.root, ...site.leaves, side.name, deferred.table.name, site.audit]);
  const limits: Limits[] = [layout, ...features];

  return {
    number,
    parts: [
      ...[key, ...types, layout, ...features].map(({ name }) => name),
      ...(main.versioned || side.versioned ? ['version'] : []),
      ...(late.length > 0 ? ['late'] : []),
    ],
    main,
    side,
    deferred: deferred.table,
    hasPolicies: features.some(({ group }) => group === 'policy'),
    noInsertIfAbsent: limits.some((each) => each.noInsertIfAbsent),
    onlyNewKeys: limits.some((each) => each.onlyNewKeys),
    noUpdateBySql: limits.some((each) => each.noUpdateBySql),
    sql: sql.join('\n').trim(),
    lateSql: sqlOf(late).join('\n'),
    everyRow: [...stored]
      .map((name) => `select '${name} ' || t::text from only ${name} t`)
      .join(' union all '),
  };
}

/** Types and keys take turns on the plain tables, and features on the others. Chance adds the rest. */
function chooseParts({ selection, extensions }: GeneratorOptions, number: number, random: Random) {
  const installed = ({ extension }: ValueType) => !extension || extensions.includes(extension);
  const keys = selection.from(KEY_TYPES.filter(({ types }) => types.every(installed)));
  const types = selection.from(VALUE_TYPES.filter(installed));
  const features = selection.from(FEATURES);
  const plainBefore = Math.floor(number / PLAIN_EVERY);

  if (number % PLAIN_EVERY === 0 || features.length === 0) {
    const first = plainBefore * VALUES_PER_PLAIN_TABLE;
    return {
      key: inTurn(keys, plainBefore),
      types: Array.from({ length: VALUES_PER_PLAIN_TABLE }, (_, i) => inTurn(types, first + i)),
      layout: ONE_TABLE,
      features: [],
    };
  }
  const wanted = [
    inTurn(features, number - plainBefore - 1),
    ...random.shuffle(features).slice(0, random.below(3)),
  ];
  const groupOf = ({ group, name }: Feature) => group ?? name;
  const layouts = selection.from(LAYOUTS);
  return {
    key: random.chance(40) ? keys[0]! : random.pick(keys),
    types: [random.pick(types)],
    layout: random.chance(40) ? layouts[0]! : random.pick(layouts),
    features: [...Map.groupBy(wanted, groupOf).values()].map(([first]) => first!),
  };
}

const inTurn = <T>(items: readonly T[], turn: number) => items[turn % items.length]!;

function narrowed(type: ValueType, selection: Selection): ValueType {
  return {
    ...type,
    rewritten: selection.allows('respelt-values') ? type.rewritten : {},
    refused: selection.allows('refused-values') ? type.refused : [],
  };
}

function valueColumn(name: string, type: ValueType, random: Random): Column {
  const values = random.shuffle(type.values);
  const seeds = Array.from({ length: SEEDED_ROWS }, (_, i) => (random.chance(10) ? null : inTurn(values, i)));
  return { name, type, seeds, writable: [...writableValues(type), null] };
}
