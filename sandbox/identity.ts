import { standIn } from 'breakwater';
import { z } from 'zod';
import { invalid } from './invalid.ts';

const RIGHT_CODE = '123456';

const Verification = z.object({ code: z.string() });

export const identityStandIn = standIn('identity', {
  routes: {
    'POST /verifications': ({ body }) => {
      const { data, error } = Verification.safeParse(body);
      return error ? invalid(error) : { body: { verified: data.code === RIGHT_CODE } };
    },
  },
});
