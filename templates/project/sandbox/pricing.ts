import { standIn } from 'breakwater';

export const pricingStandIn = standIn('pricing', {
  routes: {
    'GET /prices/{showId}': () => ({ body: { cents: 2500 } }),
  },
});
