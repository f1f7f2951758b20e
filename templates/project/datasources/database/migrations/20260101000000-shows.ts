import { Migration } from 'breakwater';

export class Shows extends Migration {
  override up(): void {
    this.addSql(`
      create table shows (
        id bigserial primary key,
        title text not null,
        seats_left int not null,
        version int not null default 1
      )`);
  }
}
