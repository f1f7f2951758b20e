import { file, list, quote, template } from '../../source/source-text.ts';
import type { SchemaCopy } from '../model/copy.ts';

export function printCopy({ tables, statements }: SchemaCopy): string {
  return file([
    "import { TableCopy } from 'breakwater';",
    [
      '/** Gives tests and `dev` the imported tables, without their rows. Where any of them exists, it does nothing. */',
      'export class ExistingTables extends TableCopy {',
      `  readonly tables = ${list(tables.map(quote), 87).replaceAll('\n', '\n  ')};`,
      '',
      // The SQL is not indented, as that would change a default or a function's body that spans lines.
      `  readonly sql = ${template(`\n${statements.map((sql) => `${sql};\n`).join('\n')}`)};`,
      '}',
    ].join('\n'),
  ]);
}
