import { namesIn } from '../../../database/catalog/row-security.ts';
import type { CatalogColumn } from '../read/catalog-tables.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import type { ColumnAddress } from '../read/view-lineage.ts';
import type { ColumnModel, TableModel } from './model.ts';
import { relate } from './relations.ts';
import { buildTable } from './tables.ts';
import { typeName } from './type-names.ts';
import { functionBehind } from './view-functions.ts';

/** The columns that may hold secrets, each with the reason. */
export type Secrets = ReadonlyMap<CatalogColumn, string>;

// The words of a name may be run together, as in `cardnumber`, so an underscore between two of them is optional.
const CARD_OR_PERSON_NUMBER =
  '(card|(^|_)cc)_?(num(ber)?|nbr|nr|no|pan|pin|cv[vc]2?|security_?code)(_|$)|(credit|debit)_?card$|' +
  '(^|_)(cv[vc]2?|ssn)(_|$)|social_?security_?(num(ber)?|no)';
const SECRET = new RegExp(
  `${CARD_OR_PERSON_NUMBER}|pass_?(word|wd|phrase|code|hash|key)|secret|token(?!iz)|credential|` +
    '(^|_)(api|private|priv|access|session|signing|encryption|auth|master|license|activation|reset|recovery|ssh|stream)_?keys?(_|$)|' +
    '(^|_)(recovery|backup|auth|authorization|verification|confirmation|reset|activation|access|security|invite|invitation)_?codes?(_|$)|' +
    '(api|private|access)key|code_?verifier|^pan$|' +
    '(^|_)(pass|pwd?|salt|[th]?otp|pin|jwt|bearer|cookie|nonce|hmac|crypt|encrypted|ciphertext|keypair)(_?(hash|code))?(_|$)',
);
/** A column with one of these suffixes describes a secret, but doesn't hold one. */
const ABOUT =
  /_(ids?|uuid|type|kind|name|at|on|date|time|count|status|state|format|version|method|algorithm|policy|scopes?|endpoint|ur[li])$/;
const KEY = /(^|_)keys?(_(hash|digest|data|bytes|json))?$/;
const HARMLESS_KEY =
  /(^|_)(public|pub|foreign|primary|sort|partition|idempotency|cache|group|grouping|lookup|routing|state|translation|i18n|event|data|object|concurrency|cron|aggregation|unique|lock|dedup)_key/;
/** If a table's name says that it holds secrets, a column with one of these names holds them. */
const CONTENT = /^(value|data|details|payload|hash|digest|hashed_\w+|code|key|first|second)$/;
const SESSIONS = /(^|_)sessions?$/;
const SECRET_NUMBER = new RegExp(`${CARD_OR_PERSON_NUMBER}|(^|_)(pin|[th]?otp|passcode|password)(_code)?$`);
const CARDS = /(credit|debit|payment|bank|^)_?cards?$/;
const NEVER_SECRET = ['boolean', 'date', 'timestamp', 'timestamptz', 'enum', 'float', 'double'];
const NUMBERS = ['smallint', 'integer', 'bigint', 'decimal'];

/**
 * Finds the columns that look like secrets, and those that copy one or are computed from one. A view's column also
 * counts if a function computes it, as a function can read anything. Every table is examined, because a view may show
 * one that is not imported.
 */
export function findSecrets(database: DatabaseCatalog): Secrets {
  const tables = database.tables.map((catalog) =>
    buildTable(catalog, typeName(catalog.name, 'Table'), database, [], () => undefined),
  );
  relate(tables, database.tables);

  const secrets = new Map<ColumnModel, string>();
  const owners = new Map<ColumnModel, TableModel>();
  const add = (table: TableModel, column: ColumnModel, reason = 'it looks like a secret'): void => {
    if (secrets.has(column)) return;
    secrets.set(column, reason);
    owners.set(column, table);
  };
  for (const table of tables)
    for (const column of table.columns) if (looksSecret(table, column)) add(table, column);

  const viewColumns = tables.flatMap((view) => {
    const { columns, rows } = database.views.get(view.catalog.id) ?? {};
    if (!columns || !rows) return [];
    return view.columns.map((column) => ({
      view,
      column,
      rows,
      lineage: columns.get(column.catalog.number)!,
    }));
  });
  for (const { view, column, lineage } of viewColumns) {
    const called = functionBehind(lineage, database);
    if (called) add(view, column, `${called.title} computes it, and may read a secret`);
  }

  for (const [secret, owner] of owners) {
    for (const { source, columns, targetColumns } of owner.referrers)
      if (targetColumns.includes(secret)) add(source, columns[targetColumns.indexOf(secret)]!);
    for (const column of owner.columns)
      if (column.catalog.generated && namesIn(column.catalog.expression!).includes(secret.catalog.name))
        add(owner, column);
    const holdsSecret = (address: ColumnAddress): boolean =>
      address.tableId === owner.catalog.id &&
      (address.number === 0 || address.number === secret.catalog.number);
    const title = `${owner.title}.${secret.catalog.name}`;
    for (const { view, column, rows, lineage } of viewColumns) {
      if (lineage.origin) {
        if (holdsSecret(lineage.origin)) add(view, column, `it is ${title}`);
      } else if (couldHold(column, secret) && [...lineage.columns, ...rows.columns].some(holdsSecret))
        add(view, column, `it may be computed from ${title}`);
    }
  }
  return new Map([...secrets].map(([{ catalog }, reason]) => [catalog, reason]));
}

function couldHold({ type: { kind } }: ColumnModel, secret: ColumnModel): boolean {
  return !NEVER_SECRET.includes(kind) && (!NUMBERS.includes(kind) || NUMBERS.includes(secret.type.kind));
}

function looksSecret(table: TableModel, column: ColumnModel): boolean {
  const name = wordsOf(column.catalog.name);
  const tableName = wordsOf(table.catalog.name);
  const { kind } = column.type;
  if (NEVER_SECRET.includes(kind)) return false;
  if (name === 'number' && CARDS.test(tableName)) return true;
  if (NUMBERS.includes(kind)) return SECRET_NUMBER.test(name);
  if (ABOUT.test(name)) return false;
  if (SECRET.test(name)) return true;
  if (CONTENT.test(name) && (SECRET.test(tableName) || KEY.test(tableName) || SESSIONS.test(tableName)))
    return true;
  // A key that identifies a row, such as a setting's key, is not a secret.
  const namesRow =
    table.key.includes(column) || table.relations.some(({ columns }) => columns.includes(column));
  const namesValue = name === 'key' && table.columns.some(({ catalog }) => /^values?$/i.test(catalog.name));
  return KEY.test(name) && !namesValue && !HARMLESS_KEY.test(name) && !namesRow;
}

function wordsOf(name: string): string {
  return name.replaceAll(/(?<=[a-z\d])(?=[A-Z])|[^a-zA-Z\d]+/g, '_').toLowerCase();
}
