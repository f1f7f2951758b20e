import { parse } from 'graphql';
import { makeServer, type Server } from 'graphql-ws';
import type { SocketConnection } from './socket-connection.ts';
import type { SocketOperation } from './socket-operation.ts';
import type { SubscriptionDependencies } from './stream-dependencies.ts';

/** Makes graphql-ws treat every operation as a stream. The real document is parsed behind our limits. */
const ANY_SUBSCRIPTION = parse('subscription { any }');

export function socketProtocol({ schema, limits }: SubscriptionDependencies): Server<SocketConnection> {
  const started = new WeakMap<object, SocketOperation>();
  return makeServer<Record<string, unknown>, SocketConnection>({
    connectionInitWaitTimeout: limits.receiveMs,
    onConnect: ({ extra, connectionParams }) => extra.authenticate(connectionParams),
    onSubscribe({ extra }, id, payload) {
      const operation = extra.start(id, payload);
      started.set(payload, operation);
      return { schema, document: ANY_SUBSCRIPTION, contextValue: operation };
    },
    subscribe: ({ contextValue }) => contextValue as SocketOperation,
    onError: (_context, _id, payload) => started.get(payload)!.errors,
  });
}
