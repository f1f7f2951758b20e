export { type Caller, type Claims, signedIn } from './auth/caller.ts';
export type { Context } from './context.ts';
export type { GatewayOptions } from './gateway-options.ts';
