export { apiKey, basic, bearer, oauth2 } from './definition/auth.ts';
export { batched } from './definition/batched.ts';
export { idempotentWrite, read, write } from './definition/operation.ts';
export { typed } from './definition/schema.ts';
export { type Outcome, unwrap } from './outcome.ts';
export { type Upstream, upstream } from './upstream.ts';
export { UpstreamError } from './upstream-error.ts';
export { UpstreamRefusal } from './upstream-refusal.ts';
