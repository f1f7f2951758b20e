import { Migration } from '@mikro-orm/migrations';

/** A migration that creates copies of another database's tables. It does nothing in a database that has any of them. */
export abstract class TableCopy extends Migration {
  /** The tables' names with their schemas, quoted where SQL needs it. */
  abstract readonly tables: readonly string[];
  abstract readonly sql: string;

  override async up(): Promise<void> {
    // Unlike to_regclass, this needs no right to their schemas.
    const found = await this.execute(
      `select from pg_class where format('%s.%I', relnamespace::regnamespace, relname) in (select json_array_elements_text(?)) limit 1`,
      [JSON.stringify(this.tables)],
    );
    if (found.length > 0) return;
    // A function may name a table that comes later.
    this.addSql('set local check_function_bodies = off');
    this.addSql(this.sql);
  }
}
