import type { FormattedExecutionResult } from 'graphql';
import { DemoTraffic, type SendOperation } from '../admin/demo/demo-traffic.ts';
import { developmentKey } from '../gateway/auth/development-key.ts';
import { signToken } from '../gateway/auth/sign-token.ts';
import { type Gateway, startGateway } from '../gateway/gateway.ts';
import type { GraphQLDependencies } from '../gateway/graphql-handler.ts';
import type { Handlers } from '../gateway/handlers.ts';
import type { Database } from '../database/database.ts';
import type { Db } from '../database/db.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Durable } from '../durable/durable.ts';
import type { AssemblyOptions } from './options.ts';
import type { Settings } from './settings.ts';

export interface PreparedGateway {
  readonly graphql: GraphQLDependencies;
  readonly demoTraffic: DemoTraffic | undefined;
  listen(handlers: Handlers): Promise<Gateway>;
}

/** Import this file only where there is a schema: it loads the gateway and graphql. */
export async function prepareGateway(
  { schema, root = '.', dataFolder, demo }: AssemblyOptions,
  all: Settings,
  parts: { runtime: Runtime; db: Db; database: Database | undefined; durable: Durable | undefined },
): Promise<PreparedGateway> {
  const { runtime, db, database, durable } = parts;
  const given = all.gateway!;
  const caller = demo?.caller ?? { id: 'demo' };
  const hasKey = given.tokens.secret ?? given.tokens.jwksUrl;
  const tokens = hasKey ? given.tokens : { ...given.tokens, secret: await developmentKey(dataFolder) };
  const demoToken = hasKey ? undefined : await signToken(tokens, caller);
  const settings = { ...given, tokens };

  let gateway: Gateway;
  const send: SendOperation = async (query, { variables, as: id } = {}) => {
    const token = await signToken(tokens, id ? { id } : caller);
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    const body = JSON.stringify({ query, variables });
    const response = await fetch(gateway.url, { method: 'POST', headers, body });
    return (await response.json()) as FormattedExecutionResult;
  };
  const visit = tokens.secret !== undefined && isFullySandboxed(all) ? demo?.traffic : undefined;
  const demoTraffic = visit && new DemoTraffic(runtime, () => visit(send));
  runtime.events.on('replica.stopping', () => demoTraffic?.stop());

  const isReady = (): boolean | Promise<boolean> => database?.isReachable() ?? true;
  return {
    graphql: { settings, schema: schema!, root, db, keys: durable?.keys, demoToken },
    demoTraffic,
    listen: async (handlers) => (gateway = await startGateway(handlers, settings, isReady)),
  };
}

/** Demo traffic places orders, so nothing that it can reach may be real. */
function isFullySandboxed({ upstreams, gateway, database, standIns }: Settings): boolean {
  const sandboxed = upstreams.every(({ definition }) =>
    standIns.some(({ name }) => name === definition.name),
  );
  return sandboxed && !database?.url && !gateway?.production;
}
