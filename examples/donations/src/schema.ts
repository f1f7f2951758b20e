import SchemaBuilder from '@pothos/core';
import { db, type Donation } from './database.ts';
import { donate } from './donate.ts';

const builder = new SchemaBuilder({});

const DonationType = builder.objectRef<Donation>('Donation').implement({
  fields: (t) => ({ id: t.exposeID('id'), cents: t.exposeInt('cents'), status: t.exposeString('status') }),
});

builder.queryType({
  fields: (t) => ({
    donations: t.field({
      type: [DonationType],
      resolve: () => db.selectFrom('donations').selectAll().execute(),
    }),
  }),
});

builder.mutationType({
  fields: (t) => ({
    donate: t.id({
      description: "Takes a donation, and returns the donation's id.",
      args: { cents: t.arg.int({ required: true }) },
      resolve: (_, { cents }) => donate(cents),
    }),
  }),
});

export const schema = builder.toSchema();
