/** @ts-ignore -- Apollo Server is an optional peer, and this comment is kept in the declarations. */
import type { ApolloServerPlugin } from '@apollo/server';
import type { CallerFromClaims } from './auth/caller.ts';
import type { Context } from './context.ts';
import type { Limits } from './limits/limits.ts';

export interface GatewayOptions {
  /**
   * Maps a verified token's claims to its caller, or refuses the token with null. By default `sub` is the id and
   * `scope` or `scp` lists the scopes. The result is kept with the token for up to five minutes.
   */
  readonly caller?: CallerFromClaims;
  /** Adds to each request's context or replaces parts of it, such as `db` with a tenant's own. */
  readonly context?: (
    context: Pick<Context, 'db' | 'caller'>,
  ) => Partial<Context> | Promise<Partial<Context>>;
  readonly limits?: Partial<Limits>;
  readonly plugins?: readonly ApolloServerPlugin<Context>[];
  /** The path of Apollo's or Relay's manifest of operations. No other operation is run. */
  readonly allowList?: string;
  /** Whether `_service` and `_entities` answer. By default, only if the schema has a `@key` or a federation link. */
  readonly subgraph?: boolean;
  /** Off by default, because it tells any caller who asks how long each field took. */
  readonly federatedTracing?: boolean;
  /** Operations that GraphiQL opens with, a tab for each. */
  readonly examples?: readonly string[];
}
