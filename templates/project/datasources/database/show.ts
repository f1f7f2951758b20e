import { defineEntity, p } from 'breakwater';

export const Show = defineEntity({
  name: 'Show',
  tableName: 'shows',
  properties: {
    id: p.bigint('string').primary(),
    title: p.text(),
    seatsLeft: p.integer(),
    version: p.integer().version(),
  },
});
