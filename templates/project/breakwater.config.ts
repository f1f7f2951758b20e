import { defineConfig } from 'breakwater';
import { Show } from './datasources/database/show.ts';

export default defineConfig({
  demo: {
    operation: 'mutation { takeSeats(showId: 1, count: 2) { title seatsLeft price } }',
    async seed(db) {
      await db.unitOfWork((tx) => tx.create(Show, { title: 'Opening night', seatsLeft: 100 }));
    },
  },
});
