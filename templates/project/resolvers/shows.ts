import { badInput, BreakwaterError } from 'breakwater';
import { Show } from '../datasources/database/show.ts';
import { pricing } from '../datasources/pricing.ts';
import type { Resolvers } from './types.generated.ts';

export const resolvers: Resolvers = {
  Query: {
    show: (_, { id }, { db }) => db.get(Show, id),
  },

  Mutation: {
    takeSeats(_, { showId, count }, { db }) {
      if (count < 1) throw badInput('count', 'must be 1 or more');
      // However many callers do this at once, each sees what the one before has left.
      return db.update(Show, showId, (show) => {
        if (show.seatsLeft < count) throw new BreakwaterError('SOLD_OUT', 'Too few seats are left.');
        show.seatsLeft -= count;
      });
    },
  },

  Show: {
    price: async ({ id }) => (await pricing.quote({ showId: id })).cents,
  },
};
