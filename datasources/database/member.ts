import { defineEntity, type InferEntity, p } from 'breakwater';

export const Member = defineEntity({
  name: 'Member',
  tableName: 'members',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    version: p.integer().version(),
  },
});

export type Member = InferEntity<typeof Member>;
