import {
  type EntityMetadata,
  type EntityProperty,
  type Platform,
  raw,
  type RawQueryFragment,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import pg from 'pg';
import type { Statement } from '../connections/driver.ts';
import type { RowShape } from '../orm/entities.ts';
import { Listeners } from '../orm/listeners.ts';
import type { Builder } from '../orm/query-builder.ts';
import { assertFacts, type ColumnFacts, type TableFacts } from './table-facts.ts';

export const ALIAS = 'e';

export interface Column extends ColumnFacts {
  readonly quoted: string;
  /** The column's index in a row that we have read, or -1 if no property maps it. */
  readonly index: number;
}

/** Each value of these types has one spelling, so the text of a key names its row. */
const PLAIN_KEY = /^(smallint|integer|bigint|uuid|text|character varying|date)$/;

function schemaName(em: EntityManager, { schema }: EntityMetadata, otherSchema?: string): string | undefined {
  return (schema === '*' ? undefined : schema) ?? otherSchema ?? em.config.getSchema(true);
}

/** Gives the table's quoted name, with a schema if the entity, the entity manager or the configuration names one. */
export function tableName(em: EntityManager, meta: EntityMetadata, otherSchema?: string): string {
  const schema = schemaName(em, meta, otherSchema);
  return (schema ? [schema, meta.tableName] : [meta.tableName]).map(pg.escapeIdentifier).join('.');
}

let tables = 0;

/** An entity's metadata, together with what the catalog says of its table. */
export class Table implements RowShape {
  readonly id = String((tables += 1));
  readonly meta: EntityMetadata;
  readonly otherSchema: string | undefined;
  readonly facts: TableFacts;
  readonly name: string;
  readonly platform: Platform;
  readonly listeners: Listeners;
  readonly columns: ReadonlyMap<string, Column>;
  /**
   * The columns that a property maps. Every row that we read starts with them, unless the entity spans several tables.
   */
  readonly mapped: readonly Column[];
  readonly keyColumns: readonly Column[];
  /** One property for each key column. A relation in the key is replaced by its target's key properties. */
  readonly keyProperties: readonly EntityProperty[];
  readonly version: Column | undefined;
  readonly builder: Builder | undefined;
  /** Whether its rows can be locked at all. */
  lockable: boolean;
  /** True if another program's lock kept us from reading all the facts, so that they should soon be read again. */
  isProvisional: boolean;
  /** True if every change to a value that we read also changes the row's `xmin`. */
  readonly hasRowVersions: boolean;
  readonly assertUnaltered: Statement;
  readonly #em: EntityManager;
  readonly #schema: string;
  readonly #selected: readonly (string | RawQueryFragment)[];
  #provenPlain: boolean;

  constructor(em: EntityManager, meta: EntityMetadata, facts: TableFacts, otherSchema: string | undefined) {
    this.#em = em;
    this.meta = meta;
    this.otherSchema = otherSchema;
    this.#schema = schemaName(em, meta, otherSchema) ?? 'public';
    this.facts = facts;
    this.name = facts.name;
    this.platform = em.getPlatform();
    this.listeners = new Listeners(em, meta);
    this.lockable = facts.mayLock;
    this.isProvisional = facts.wasLocked;
    this.assertUnaltered = assertFacts(facts);

    const properties = meta.root.inheritanceType === 'sti' ? [...meta.root.props, ...meta.props] : meta.props;
    const fields = new Set(properties.filter(({ formula }) => !formula).flatMap(fieldsOf));
    const mapped = facts.columns.filter(({ name }) => fields.has(name));
    const columns = facts.columns.map((column) => ({
      ...column,
      quoted: pg.escapeIdentifier(column.name),
      index: mapped.indexOf(column),
    }));
    this.columns = new Map(columns.map((column) => [column.name, column]));
    this.mapped = columns.filter(({ index }) => index >= 0);
    this.keyColumns = meta.getPrimaryProps().flatMap((prop) => this.columnsOf(prop));
    this.keyProperties = meta.getPrimaryProps(true);
    this.version = meta.versionProperty
      ? this.columnsOf(meta.properties[meta.versionProperty]!)[0]
      : undefined;

    const spansTables = meta.root.inheritanceType === 'tpt';
    const computed = meta.props.filter(
      (prop) =>
        (prop.formula && !prop.lazy) ||
        (prop.hasConvertToJSValueSQL && prop.kind === 'scalar' && !prop.embedded),
    );
    const stored = this.mapped.map(({ quoted }) => `"${ALIAS}".${quoted}`).join(', ');
    this.#selected = spansTables
      ? ['*']
      : [raw(stored.replaceAll('?', '\\?')), ...computed.map(({ name }) => name)];
    this.builder = spansTables ? this.query() : undefined;
    this.builder?.getQuery();
    this.hasRowVersions = facts.showsXmin && !spansTables && computed.length === 0;
    this.#provenPlain = !spansTables && computed.length === 0 && isPlain(this, properties);
  }

  /**
   * A table is plain if we can predict what a write will do without sending it. Only plain tables take part in group
   * commit, and anything that we don't recognise makes a table not plain.
   */
  get plain(): boolean {
    return this.#provenPlain && !this.listeners.onWrite;
  }

  get isKeyless(): boolean {
    return this.keyColumns.length === 0;
  }

  /** Tells whether this is the table for an entity in `schema`, which `em.fork({ schema })` can change. */
  isInSchema(schema: string | undefined): boolean {
    return schema === undefined || schema === this.#schema;
  }

  /**
   * If two entities map this table with different keys, a row has two names in the lock manager, so the table is not
   * plain.
   */
  compareWith(other: Table): void {
    const keyOf = ({ keyColumns }: Table): string => keyColumns.map(({ quoted }) => quoted).join();
    this.#provenPlain &&= keyOf(other) === keyOf(this);
  }

  columnsOf({ fieldNames }: EntityProperty): Column[] {
    return fieldNames?.flatMap((name) => this.columns.get(name) ?? []) ?? [];
  }

  /** Selects whole rows, as `loadEntity` takes them. */
  query(): Builder {
    // A keyless entity finds its table through the entity manager.
    const em = this.meta.virtual && this.otherSchema ? this.#em.fork({ schema: this.otherSchema }) : this.#em;
    const builder = em.createQueryBuilder(this.meta.class, ALIAS) as unknown as Builder;
    if (this.otherSchema && (this.meta.schema ?? '*') === '*') builder.withSchema(this.otherSchema);
    return builder.select(this.#selected as never) as never;
  }

  get missingParts(): string[] {
    const { meta, name, columns } = this;
    return (meta.ownProps ?? meta.props)
      .filter((prop) => prop.kind === 'scalar' && prop.persist !== false && !prop.formula && !prop.embedded)
      .filter(({ fieldNames }) => fieldNames?.some((field) => !columns.has(field)))
      .map((prop) => `${meta.className}.${prop.name}: ${name} has no column ${prop.fieldNames.join(', ')}`);
  }
}

function fieldsOf({ fieldNames, stiFieldNames, kind, mappedBy }: EntityProperty): readonly string[] {
  return mappedBy || kind === 'm:n' ? [] : (stiFieldNames ?? fieldNames ?? []);
}

function isPlain(
  { facts, meta, keyColumns, version }: Table,
  properties: readonly EntityProperty[],
): boolean {
  const isKey = (names: readonly string[] | null): boolean =>
    names?.every((name) => keyColumns.some((column) => column.name === name)) ?? false;
  return (
    facts.ordinary &&
    keyColumns.length > 0 &&
    facts.mayLock &&
    facts.uniqueKeys.some(isKey) &&
    keyColumns.every(({ type, deterministic }) => PLAIN_KEY.test(type) && deterministic) &&
    !facts.columns.some(({ generated, unique, parents }) => generated && (unique || parents.length > 0)) &&
    (!version || /^(smallint|integer|bigint)$/.test(version.type)) &&
    meta.concurrencyCheckKeys.size === 0 &&
    !properties.some(({ renamedFrom, stiFieldNames }) => renamedFrom ?? stiFieldNames)
  );
}
