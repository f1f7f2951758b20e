import { defineEntity, type InferEntity, p } from 'breakwater';

export const Product = defineEntity({
  name: 'Product',
  tableName: 'products',
  checks: [{ name: 'products_stock_check', expression: 'stock >= 0' }],
  properties: {
    id: p.bigint('string').primary(),
    name: p.text(),
    price: p.integer(),
    stock: p.integer(),
    version: p.integer().version(),
  },
});

export type Product = InferEntity<typeof Product>;
