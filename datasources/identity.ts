import { read, upstream } from 'breakwater';
import { z } from 'zod';

export const identity = upstream('identity', {
  nothingDone: [503],
  operations: {
    // A POST, but it changes nothing.
    verify: read('POST /verifications', {
      body: z.object({ code: z.string() }),
      returns: z.object({ verified: z.boolean() }),
    }),
  },
});
