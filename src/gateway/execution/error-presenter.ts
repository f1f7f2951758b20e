import { GraphQLError, type GraphQLFormattedError, Kind } from 'graphql';
import { forClients } from '../../core/breakwater-error.ts';
import { requireScope, type Scope } from '../../core/scope.ts';
import type { GatewaySettings } from '../gateway-settings.ts';
import { encodableMembers } from '../values/encodable.ts';

const INTERNAL = 'INTERNAL_SERVER_ERROR';
/** graphql-js quotes the client's values, which may be megabytes long. */
const MAX_MESSAGE_LENGTH = 1000;
/** The most errors that one request logs. A list can fail a thousand times over for one reason. */
const REPORTS_PER_REQUEST = 5;

/** An error of a stored answer, which was presented when it happened. */
export class ReplayedError extends GraphQLError {
  readonly presented: GraphQLFormattedError;

  constructor(presented: GraphQLFormattedError) {
    super(presented.message, { path: presented.path, extensions: presented.extensions });
    this.presented = presented;
  }
}

/** Decides what a client sees of each error. Whatever was not made for clients is masked, and reported. */
export class ErrorPresenter {
  readonly #unmasked: boolean;
  readonly #suggestions: boolean;
  readonly #reported = new WeakMap<Scope, Set<string>>();

  constructor({ development, production, introspection }: GatewaySettings) {
    this.#unmasked = development;
    this.#suggestions = introspection && !production;
  }

  /** Takes anything that was thrown, inside the request's scope. */
  present(thrown: unknown): GraphQLFormattedError {
    if (thrown instanceof ReplayedError) return thrown.presented;
    const error = thrown instanceof GraphQLError ? thrown : undefined;
    const cause = error?.originalError ?? thrown;
    const position = { locations: error?.locations, path: error?.path };
    const sendable = (extensions: Readonly<Record<string, unknown>>): Record<string, unknown> =>
      encodableMembers(extensions, (dropped) => this.#report(dropped, error?.path));

    const shown = forClients(cause);
    if (shown && shown.code !== INTERNAL) {
      return { message: shown.message, ...position, extensions: sendable(shown.extensions) };
    }
    // An error without a path is about the request itself. It is shown whatever its cause, as a custom scalar's parser
    // may throw anything.
    const extensions = error && (cause instanceof GraphQLError || !error.path) && clientExtensions(error);
    if (extensions) return { message: this.#messageOf(error), ...position, extensions: sendable(extensions) };

    const requestId = this.#report(cause, error?.path);
    const { message, stack } = Object(cause) as Partial<Error>;
    return this.#unmasked
      ? {
          message: String(message),
          ...position,
          extensions: { code: INTERNAL, requestId, stacktrace: stack?.split('\n') },
        }
      : { message: 'Internal server error.', ...position, extensions: { code: INTERNAL, requestId } };
  }

  #messageOf({ message, extensions }: GraphQLError): string {
    // Apollo Server's message names an option that our users don't have.
    if (extensions.validationErrorCode === 'INTROSPECTION_DISABLED')
      return 'GraphQL introspection is not allowed here. INTROSPECTION=true on the server allows it.';
    const suggestionAt =
      this.#suggestions || !message.endsWith('?') ? -1 : message.lastIndexOf(' Did you mean ');
    const text = suggestionAt < 0 ? message : message.slice(0, suggestionAt);
    if (text.length <= MAX_MESSAGE_LENGTH) return text;
    return `${text.slice(0, MAX_MESSAGE_LENGTH / 2)} … ${text.slice(-MAX_MESSAGE_LENGTH / 2)}`.toWellFormed();
  }

  #report(error: unknown, path: GraphQLError['path']): string {
    const scope = requireScope('Presenting an error');
    const reported = this.#reported.get(scope) ?? new Set();
    const message = String((error as Error | undefined)?.message);
    if (!reported.has(message) && reported.size < REPORTS_PER_REQUEST) {
      this.#reported.set(scope, reported.add(message));
      scope.runtime.events.emit('request.failed', { requestId: scope.id, error, path });
    }
    return scope.id;
  }
}

/** Undefined for a GraphQLError that nobody gave a code, such as a resolver's value of the wrong type. */
function clientExtensions({
  message,
  nodes,
  path,
  extensions: all,
}: GraphQLError): Record<string, unknown> | undefined {
  const { http, ...extensions } = all;
  const [node] = nodes ?? [];
  const variable =
    node?.kind === Kind.VARIABLE_DEFINITION && message.startsWith('Variable "$') && node.variable.name.value;
  const field = variable || /^Argument "(\w+)" (of|has invalid)/.exec(message)?.[1];
  // Apollo Server gives some of its refusals, such as of a persisted query's wrong hash, only a status.
  const refused = !path && (http as { status?: number } | undefined)?.status === 400;
  const code = extensions.code ?? (field ? 'BAD_USER_INPUT' : refused ? 'BAD_REQUEST' : INTERNAL);
  if (code === INTERNAL) return undefined;
  return { ...(code === 'BAD_USER_INPUT' && field && { field }), ...extensions, code };
}
