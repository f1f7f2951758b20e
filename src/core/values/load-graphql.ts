import { createRequire } from 'node:module';
import type * as GraphQL from 'graphql';

let loaded: typeof GraphQL | undefined;

/**
 * Loads graphql at its first use, for code that `import 'breakwater'` reaches. A service without a schema then never
 * loads it. graphql 16 is CommonJS, so this gives the same copy as an import.
 */
export function graphql(): typeof GraphQL {
  return (loaded ??= createRequire(import.meta.url)('graphql') as typeof GraphQL);
}
