import { Migration } from 'breakwater';

export class PlacedAt extends Migration {
  override up(): void {
    this.addSql('alter table orders add column placed_at timestamptz not null default clock_timestamp()');
    // The orders so far have UUIDs of version 7, which begin with their time in milliseconds.
    this.addSql(`
      update orders set placed_at = to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000.0)
      where substr(id::text, 15, 1) = '7'`);
    this.addSql('drop index orders_by_buyer');
    this.addSql('create index orders_by_buyer on orders (buyer_id, placed_at, id)');
  }
}
