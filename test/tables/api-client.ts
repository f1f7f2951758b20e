import { expect } from '@jest/globals';
import { tokenFor } from '../support/graphql-client.ts';

/** A configuration in which the token's subject is the tenant. */
export const TENANT_CONFIG = `
  import { defineConfig } from 'breakwater';
  export default defineConfig({
    gateway: {
      subgraph: true,
      context: ({ db, caller }) => ({ db: db.with({ settings: { 'app.tenant': caller?.id ?? '' } }) }),
    },
  });`;

/** Asks the imported API at `url()`, by default with both of its scopes. */
export function apiClient(url: () => string) {
  async function ask(
    query: string,
    variables?: object,
    { tenant = 'a', scope = 'database database:write' } = {},
  ) {
    const response = await fetch(url(), {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        authorization: `Bearer ${await tokenFor(tenant, scope)}`,
      },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as any;
    return { data, errors, ...errors?.[0].extensions };
  }
  async function answer(...question: Parameters<typeof ask>) {
    const { data, errors } = await ask(...question);
    expect(errors).toBeUndefined();
    return Object.values(data)[0] as any;
  }
  /** Undefined for a type that the schema lacks. */
  const fieldsOf = async (type: string) =>
    (await answer(`{ __type(name: "${type}") { fields { name } } }`))?.fields.map(({ name }: any) => name);
  return { ask, answer, fieldsOf };
}
