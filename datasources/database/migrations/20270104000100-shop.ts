import { Migration } from 'breakwater';

export class Shop extends Migration {
  override up(): void {
    this.addSql(`
      create table products (
        id bigserial primary key,
        name text not null,
        price int not null,
        stock int not null constraint products_stock_check check (stock >= 0),
        version int not null default 1
      )`);
    this.addSql(`
      create table orders (
        id uuid primary key,
        buyer_id text not null constraint orders_buyer_id_foreign references members,
        product_id bigint not null constraint orders_product_id_foreign references products,
        quantity int not null,
        points int not null,
        total int not null,
        status text not null,
        cancel_reason text,
        payment_provider text,
        version int not null default 1
      )`);
    this.addSql('create index orders_by_buyer on orders (buyer_id, id)');
  }
}
