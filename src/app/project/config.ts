import type { GraphQLSchema } from 'graphql';
import type { DemoVisit } from '../../admin/demo/demo-traffic.ts';
import type { Db } from '../../database/db.ts';
import type { DatabaseOptions } from '../../database/open-database.ts';
import type { GatewayOptions } from '../../gateway/gateway-options.ts';

/** Sample data and traffic for a first start. None of it is used in production. */
export interface DemoOptions {
  /** The caller whose token is printed at start, when no signing key is set. */
  readonly caller?: {
    readonly id: string;
    readonly scopes?: readonly string[];
    readonly claims?: Readonly<Record<string, unknown>>;
  };
  /** Fills a new embedded database, once, in one transaction. */
  readonly seed?: (db: Db) => Promise<void>;
  /** An operation that is printed at start as a `curl` line. */
  readonly operation?: string;
  /** What one visitor does. The console's demo traffic starts ten visits a second. */
  readonly traffic?: DemoVisit;
}

export interface Config {
  /** A schema that is made in code, such as by Pothos. It takes the place of schema/*.graphql and resolvers/. */
  readonly schema?: GraphQLSchema;
  readonly gateway?: GatewayOptions;
  readonly database?: DatabaseOptions;
  readonly demo?: DemoOptions;
}

/** The default export of `breakwater.config.ts`. What differs between deployments belongs in the environment. */
export function defineConfig(config: Config): Config {
  return config;
}
