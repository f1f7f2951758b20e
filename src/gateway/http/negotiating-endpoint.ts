import { OperationTypeNode } from 'graphql';
import type { GraphQLService } from './graphql-service.ts';
import { acceptanceOf } from './media-type.ts';
import type { Endpoint } from './request-intake.ts';

/**
 * Answers in JSON or with server-sent events, as `Accept` says. Where it allows both, a subscription is streamed, a
 * mutation gets JSON, and anything else gets the form that the client prefers.
 */
export function negotiatingEndpoint(
  service: GraphQLService,
  json: Endpoint,
  streams: Pick<Endpoint, 'serve'>,
): Endpoint {
  return {
    refuse: (response, refusal) => json.refuse(response, refusal),
    serve(request, response, search) {
      const accepts = acceptanceOf(request.headers.accept);
      const serveAs = (stream: boolean): Promise<void> =>
        (stream ? streams : json).serve(request, response, search);
      if (accepts === 'json' || accepts === 'stream') return serveAs(accepts === 'stream');
      return service
        .peekOperationType(request, search)
        .then((type) =>
          serveAs(
            type === OperationTypeNode.SUBSCRIPTION ||
              (type !== OperationTypeNode.MUTATION && accepts === 'stream or json'),
          ),
        );
    },
  };
}
