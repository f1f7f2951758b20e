import { dunning, payout, reminder } from '../workflows/waiting.ts';

export const resolvers = {
  Mutation: {
    remind: async (_, __, { db }) => (await reminder.start(db, undefined)).id,
    dun: async (_, __, { db }) => (await dunning.start(db, { invoice: 'A-1' })).id,
    payOut: async (_, { bank }, { db }) => (await payout.start(db, bank)).id,
  },
};
