// Calls such as `em.insert` and `em.qb().update()` write rows that have no entities, so their statements return the rows.
import { AsyncLocalStorage } from 'node:async_hooks';
import { type EntityMetadata, Reference, Utils } from '@mikro-orm/core';
import pg from 'pg';
import { forbidden } from '../../../core/breakwater-error.ts';
import { isPlainObject } from '../../../core/values/plain-data.ts';
import type { CatalogSnapshot } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import { namesIn } from '../../catalog/row-security.ts';
import type { Table } from '../../catalog/table.ts';
import type { Statement } from '../../connections/driver.ts';
import { sqlState } from '../../connections/failures.ts';
import { Result, type Row } from '../../connections/result.ts';
import type { NativeWrite } from '../../orm/bound-manager.ts';
import { keyValuesOf } from '../../orm/entities.ts';
import type { DedicatedTransaction } from '../dedicated/dedicated-transaction.ts';
import { FOREIGN_KEY_VIOLATION } from '../refusals.ts';
import { columnsOf, hasOwnTable } from './references.ts';
import { referenceRefusal } from './row-check.ts';
import { exactText, type RowValues } from './row-values.ts';
import { mayLeave, NewRows, type WriteRules } from './write-rules.ts';

const NAME = '"(?:[^"]|"")*"';
const TEXT = String.raw`[Ee]'(?:[^'\\]|\\.)*'|'[^']*'`;
const QUOTED_OR_BRACKET = new RegExp(String.raw`--.*|/\*[^]*?\*/|${TEXT}|${NAME}|[()]|\w+`, 'g');
const WRITTEN = 'breakwater_written_';

/** The native write that is running. It tells MikroORM's statements from the user's plain SQL. */
const running = new AsyncLocalStorage<NativeChecks>();

/** Checks one native write against a tenant's filters. */
export class NativeChecks {
  readonly #dedicated: DedicatedTransaction;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #lens: KnownLens;
  readonly #meta: EntityMetadata;
  /** MikroORM would wrap this error in an exception of its own. */
  #refusal: unknown;

  static runningIn(dedicated: DedicatedTransaction): NativeChecks | undefined {
    const checks = running.getStore();
    return checks && checks.#dedicated === dedicated ? checks : undefined;
  }

  constructor(
    dedicated: DedicatedTransaction,
    catalogSnapshot: CatalogSnapshot,
    lens: KnownLens,
    meta: EntityMetadata,
  ) {
    this.#dedicated = dedicated;
    this.#catalogSnapshot = catalogSnapshot;
    this.#lens = lens;
    this.#meta = meta;
  }

  async write<T>({ meta, data, isUpdate, run }: NativeWrite<T>): Promise<T> {
    const { checks } = this.#dedicated;
    const write = async (): Promise<T> => {
      const result = await running.run(this, run).catch(async (error: unknown) => {
        // A call may have failed because it could not find the row that it wrote, and the checks give the reason.
        if (!this.#refusal && !sqlState(error)) await checks.sendPending();
        throw this.#refusal ?? error;
      });
      await checks.sendPending();
      return result;
    };
    const rules = await checks.rulesFor(this.#catalogSnapshot.selectAll(meta.class, this.#lens), this.#lens);
    if (!rules) return write();
    const given = data.map((each) => plainValues(rules.table, each));
    return checks.write({
      rules,
      rows: given.map((values) => ({ given: values, before: isUpdate ? new Map() : undefined })),
      newRows: new NewRows(() => (isUpdate ? [] : given.map((values) => ({ table: rules.table, values })))),
      write: (send) => send([]).then(write),
    });
  }

  /** Runs one of MikroORM's statements, and checks the rows that it writes. */
  async run(statement: Statement): Promise<Result> {
    const words = outerWords(statement.sql);
    const start = words.findIndex((word) => /^(select|insert|update|delete)$/.test(word));
    const writes = words[start] === 'insert' || words[start] === 'update';
    const rules = writes && (await this.#rulesOf(words.slice(start + (words[start] === 'insert' ? 2 : 1))));
    if (!rules) return this.#dedicated.run(statement);

    const where = words.indexOf('where', start);
    const set = new Set(words.slice(start, where < 0 ? undefined : where).flatMap(namesIn));
    const references = rules.referencesIn((name) => words[start] === 'insert' || set.has(name));
    const { own, table } = rules;
    const mayHide = own && (words[start] === 'insert' || mayLeave(own.rows, [...set]));
    if (!mayHide && references.length === 0) return this.#dedicated.run(statement);

    const names = [
      ...new Set([...table.keyColumns.map(({ name }) => name), ...references.flatMap(columnsOf)]),
    ];
    const list = names.map((name, i) => `${pg.escapeIdentifier(name)} as ${WRITTEN}${i}`).join(', ');
    const returns = words.includes('returning');
    try {
      const result = await this.#dedicated.run({
        ...statement,
        sql: `${statement.sql}\n${returns ? ',' : 'returning'} ${list}`,
      });
      for (const { texts } of result.stored) {
        const row = new Map(names.map((name, i) => [name, texts[texts.length - names.length + i] ?? null]));
        for (const reference of references)
          this.#dedicated.checks.add(rules.checkReference(reference, row, new NewRows()));
        if (mayHide) this.#dedicated.checks.add(rules.checkRow(row));
      }
      return new OwnColumns(result, returns);
    } catch (error) {
      const isMissing = references[0] && sqlState(error) === FOREIGN_KEY_VIOLATION;
      if (isMissing) this.#refusal = forbidden(referenceRefusal(references[0]!));
      else if (!sqlState(error)) this.#refusal = error;
      throw error;
    }
  }

  /** `words` start with a table's name, which may have a schema. */
  async #rulesOf([first, second]: readonly string[]): Promise<WriteRules | undefined> {
    const [schema, name] = second?.startsWith('"')
      ? namesIn(`${first} ${second}`)
      : [undefined, ...namesIn(first!)];
    // The call's own entity may be a subtype with filters of its own. Other statements write its links.
    const meta =
      this.#meta.tableName === name
        ? this.#meta
        : this.#catalogSnapshot.tables.find(
            (table) => table.meta.tableName === name && hasOwnTable(table.meta),
          )?.meta;
    if (!meta) return undefined;
    const selection = await this.#dedicated.readSet.selectionIn(meta.class, schema);
    return this.#dedicated.checks.rulesFor(selection, this.#lens);
  }
}

/** Gives a statement's keywords and quoted names, without those in brackets, texts and comments. */
function outerWords(sql: string): string[] {
  let depth = 0;
  return (sql.match(QUOTED_OR_BRACKET) ?? []).flatMap((token) => {
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (depth === 0 && token.startsWith('"')) return token;
    else if (depth === 0 && /^\w+$/.test(token)) return token.toLowerCase();
    return [];
  });
}

/** Gives the values of a call's data that MikroORM stores as they are. The others are checked once they are written. */
function plainValues(table: Table, data: unknown): RowValues {
  const values = new Map<string, string | null>();
  for (const [name, given] of Object.entries(isPlainObject(data) ? data : {})) {
    // A builder's data has the names of columns.
    const prop = table.meta.properties[name];
    const columns = prop ? prop.fieldNames : [name];
    const parts = Utils.isEntity(given, true)
      ? keyValuesOf(Reference.unwrapReference(given))
      : [given].flat(2);
    const isOneValueEach = Array.isArray(given)
      ? parts.length > 1
      : !(prop?.targetKey && Utils.isEntity(given, true));
    if (!isOneValueEach || parts.length !== columns?.length || prop?.kind === 'm:n') continue;
    columns.forEach((column, i) => {
      const text = parts[i] === null ? null : exactText(table, prop, parts[i]);
      if (text !== undefined && table.columns.has(column)) values.set(column, text);
    });
  }
  return values;
}

/** A result without the columns that were added for the checks. */
class OwnColumns extends Result {
  constructor({ stored, count }: Result, returns: boolean) {
    super();
    this.count = count;
    if (returns) for (const row of stored) this.stored.push(row);
  }

  override get rows(): Row[] {
    return super.rows.map((row) =>
      Object.fromEntries(Object.entries(row).filter(([name]) => !name.startsWith(WRITTEN))),
    );
  }
}
