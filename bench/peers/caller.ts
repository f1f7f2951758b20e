import { createVerifier } from 'fast-jwt';

// The library behind @fastify/jwt, with its cache large enough for every token of a run, and not hashing them.
const verify = createVerifier({
  key: process.env.JWT_SECRET!,
  algorithms: ['HS256'],
  cache: 10_000,
  cacheKeyBuilder: (token) => token,
});

export function callerId(authorization: string | undefined): string | undefined {
  return authorization && verify(authorization.slice('Bearer '.length)).sub;
}
