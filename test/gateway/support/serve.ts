import { createRuntime } from '../../../src/core/runtime.ts';
import { SettingsReader } from '../../../src/core/settings/settings-reader.ts';
import { signToken } from '../../../src/gateway/auth/sign-token.ts';
import { readGatewaySettings } from '../../../src/gateway/gateway-settings.ts';
import { startGateway } from '../../../src/gateway/gateway.ts';
import type { GraphQLDependencies } from '../../../src/gateway/graphql-handler.ts';
import { type HandlerDependencies, openHandlers } from '../../../src/gateway/handlers.ts';
import { buildSchema } from '../../../src/gateway/schema/build-schema.ts';
import { JWT_SECRET } from '../../support/graphql-client.ts';

export interface Fixture extends Partial<HandlerDependencies & GraphQLDependencies> {
  ready?: () => boolean | Promise<boolean>;
  sdl: string;
  resolvers: object;
  env?: Record<string, string | undefined>;
}

export const schemaOf = (sdl: string, resolvers: object) =>
  buildSchema([{ name: 'test.graphql', text: sdl }], [{ name: 'test.ts', resolvers }]);

export type Served = Awaited<ReturnType<typeof serve>>;

/** A gateway on a free loopback port. Declare it with `await using`, or call `drain`. */
export async function serve({ sdl, resolvers, env, ready = () => true, ...parts }: Fixture) {
  const reader = new SettingsReader({ PORT: '0', JWT_SECRET, SHUTDOWN_DELAY_MS: '0', ...env });
  const settings = readGatewaySettings(reader);
  reader.assertValid();
  const runtime = parts.runtime ?? createRuntime();
  const graphql = { settings, schema: schemaOf(sdl, resolvers), root: '.', db: {} as never, ...parts };
  const gateway = await startGateway(await openHandlers({ ...parts, runtime, graphql }), settings, ready);

  async function post(body: unknown, headers: Record<string, string> = {}, signal?: AbortSignal) {
    const response = await fetch(gateway.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' || ArrayBuffer.isView(body) ? (body as string) : JSON.stringify(body),
      signal,
    });
    const text = await response.text();
    const result = JSON.parse(text);
    const { status, headers: answered } = response;
    return { status, headers: answered, text, ...result, error: result.errors?.[0]?.extensions };
  }

  return {
    ...gateway,
    runtime,
    post,
    ask: (query: string, variables?: object, headers?: Record<string, string>) =>
      post({ query, variables }, headers),
    as: async (id: string, ...scopes: string[]) => ({
      authorization: `Bearer ${await signToken(settings.tokens, { id, scopes })}`,
    }),
    /** Everything emitted under this name from now on. */
    heard(name: Parameters<typeof runtime.events.on>[0]) {
      const events: any[] = [];
      runtime.events.on(name, (event) => events.push(event));
      return events;
    },
    [Symbol.asyncDispose]: () => gateway.drain(2000),
  };
}
