export type { Caller, Claims } from './auth/caller.ts';
export type { Context } from './context.ts';
export type { GatewayOptions } from './gateway-options.ts';
export type { GraphQLHandler } from './graphql-handler.ts';
export type { WebhookHandler } from './http/webhook-handler.ts';
