import { StartupError } from '../../../core/startup-error.ts';
import type { CatalogTable } from '../read/catalog-tables.ts';
import { singular } from './inflect.ts';
import { titleOf } from './tables.ts';
import { typeName } from './type-names.ts';

export interface TableChoice {
  readonly option: '--only' | '--write';
  /** Each pattern is `table` or `schema.table`, where `*` stands for any text. */
  readonly patterns: readonly string[];
  /** The tables that a pattern with a schema may match. */
  readonly tables: readonly CatalogTable[];
  /** The schemas in which a pattern without a schema is looked up, in order. */
  readonly schemas: readonly string[];
}

/** The tables that an option names. Throws if one of its patterns matches none. */
export function pickTables(choice: TableChoice): CatalogTable[] {
  const { option, tables } = choice;
  const patterns = choice.patterns.filter((pattern) => pattern !== '');
  if (patterns.length === 0) throw new StartupError(`${option} names no table.`);
  const matches = patterns.map((pattern) => {
    // If nothing matches exactly, the pattern is tried without its quotes, and then in any letter case.
    const unquoted = pattern.replaceAll('"', '');
    return [
      matching(choice, pattern, 's'),
      matching(choice, unquoted, 's'),
      matching(choice, unquoted, 'si'),
    ].find(({ length }) => length > 0);
  });
  const unknown = patterns.filter((_, i) => !matches[i]);
  if (unknown.length > 0) {
    const stem = (name: string): string => singular(typeName(name, 'Table'));
    throw new StartupError(
      option === '--only'
        ? "--only names what is no table or view. One outside the role's search path needs its schema:"
        : '--write names what is no imported table:',
      unknown.map((pattern) => {
        const alike = tables.filter(({ name }) => stem(name) === stem(pattern.split('.').at(-1)!));
        return alike.length > 0 ? `${pattern} (there is ${alike.map(titleOf).join(', ')})` : pattern;
      }),
    );
  }
  const picked = new Set(matches.flat());
  return tables.filter((table) => picked.has(table));
}

function matching({ tables, schemas }: TableChoice, pattern: string, flags: string): CatalogTable[] {
  const expression = new RegExp(
    `^${pattern.replaceAll(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*')}$`,
    flags,
  );
  if (pattern.includes('.')) return tables.filter(({ schema, name }) => expression.test(`${schema}.${name}`));
  const bySchema = schemas.map((own) =>
    tables.filter(({ schema, name }) => schema === own && expression.test(name)),
  );
  // As in SQL, a plain name means the table in the first schema that has one.
  return pattern.includes('*') ? bySchema.flat() : (bySchema.find(({ length }) => length > 0) ?? []);
}
