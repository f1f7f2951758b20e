import { standIn } from 'breakwater';

export const resultsStandIn = standIn('results', {
  state: () => ({ bodies: [] as unknown[] }),
  routes: {
    'POST /': ({ body, state }) => {
      state.bodies.push(body);
      return { status: 204 };
    },
  },
});
