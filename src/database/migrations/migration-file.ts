const STAMP_DIGITS = 14;

/** Makes a migration's file. Its name sorts after `latest`, even if that was named by a clock that ran ahead. */
export function migrationFile(title: string, sql: string, latest = ''): { name: string; text: string } {
  const words = title.toLowerCase().match(/[\p{L}\d]+/gu) ?? ['changes'];
  const now = Number(new Date().toISOString().replaceAll(/\D/g, '').slice(0, STAMP_DIGITS));
  const stamp = Math.max(now, Number(/^\d{14}/.exec(latest)?.[0] ?? 0) + 1);
  const name = `${stamp}-${words.join('-')}`;
  return {
    // After a name of another style, such as MikroORM's own, only a longer name is sure to come later.
    name: name > latest ? name : `${latest.replace(/_\d{14}-.*/, '')}_${name}`,
    text: [
      "import { Migration } from 'breakwater';",
      '',
      `export class Migration${stamp} extends Migration {`,
      '  override up(): void {',
      // The SQL is not indented, because that would change a default or a trigger's body that spans lines.
      '    this.addSql(`',
      sql.replaceAll(/[\\`]|\$\{/g, '\\$&'),
      '    `);',
      '  }',
      '}',
      '',
    ].join('\n'),
  };
}
