import { defineEntity, type InferEntity, p } from 'breakwater';
import { Member } from './member.ts';
import { Product } from './product.ts';

export const Order = defineEntity({
  name: 'Order',
  tableName: 'orders',
  indexes: [{ name: 'orders_by_buyer', properties: ['buyer', 'placedAt', 'id'] }],
  properties: {
    // The id of its checkout's run.
    id: p.uuid().primary(),
    placedAt: p.datetime().defaultRaw('clock_timestamp()'),
    buyer: () => p.manyToOne(Member),
    product: () => p.manyToOne(Product),
    quantity: p.integer(),
    points: p.integer(),
    total: p.integer(),
    status: p.text().$type<'PENDING' | 'PAID' | 'CANCELLED'>(),
    cancelReason: p.text().nullable(),
    actionUrl: p.text().nullable(),
    paymentProvider: p.text().nullable(),
    version: p.integer().version(),
  },
});

export type Order = InferEntity<typeof Order>;
