import { UsageError } from '../core/usage-error.ts';
import { Router } from './router.ts';
import type { SendOptions, StandInWebhook } from './webhook-sender.ts';

type Route = `${'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;

type ParameterOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterOf<Rest>
  : never;

export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

export interface StandInRequest<State = unknown, Parameter extends string = never> {
  readonly params: Readonly<Record<Parameter, string>>;
  readonly query: Readonly<Record<string, string | string[] | undefined>>;
  /** The request's headers, with names in lower case. */
  readonly headers: RequestHeaders;
  /** Parsed from JSON or a form, text for any other type, and undefined when empty. */
  readonly body: unknown;
  /** This provider's own state. */
  readonly state: State;
  /** Returns a number from 0 up to, but not including, 1, drawn from the sandbox's seed. */
  readonly random: () => number;
  /** Whether an earlier call with the same value in this header is still being worked on. */
  readonly inProgress: (header: string) => boolean;
  /** This provider's base URL. */
  readonly url: string;
  /** Signs the event, and sends it to the application once this call has been answered. */
  readonly sendWebhook: (event: unknown, options?: SendOptions) => void;
}

export interface StandInAnswer {
  /** Default 200. */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** An HTML page to send instead of `body`. */
  readonly html?: string;
}

export type Handler<State, Parameter extends string = string> = (
  request: StandInRequest<State, Parameter>,
) => StandInAnswer | Promise<StandInAnswer>;

export interface StandInOptions<State, Routes extends Route> {
  /** The number of providers to run. Default 1. */
  readonly providers?: number;
  /** Creates a provider's state. It is called for each provider at each start. */
  readonly state?: () => State;
  /**
   * Rebuilds a state that holds instances of classes after a restart. In `saved`, each instance is a plain object with
   * its public fields. A state of plain data, maps, sets and dates doesn't need this.
   */
  readonly restore?: (saved: NoInfer<State>) => NoInfer<State>;
  /** How webhooks are signed. A stand-in that calls `sendWebhook` needs this. */
  readonly webhook?: StandInWebhook;
  readonly routes: { readonly [R in Routes]: Handler<NoInfer<State>, ParameterOf<R>> };
}

/** An inert definition: `startSandbox` gives it ports and state. */
export class StandIn<State = unknown> {
  readonly name: string;
  readonly providers: number;
  readonly createState: () => State;
  readonly restoreState: ((saved: unknown) => State) | undefined;
  readonly webhook: StandInWebhook | undefined;
  readonly router: Router<Handler<unknown>>;

  constructor(
    name: string,
    { providers = 1, state, restore, webhook, routes }: StandInOptions<State, never>,
  ) {
    if (!Number.isInteger(providers) || providers < 1) {
      throw new UsageError(`The stand-in for ${name} needs 1 or more providers, but has ${providers}.`);
    }
    this.name = name;
    this.providers = providers;
    this.createState = state ?? (() => undefined as State);
    this.restoreState = restore && ((saved) => restore(saved as State));
    this.webhook = webhook;
    this.router = new Router(routes);
  }
}

/** Defines what answers in place of the upstream of this name, in development and in tests. */
export function standIn<Routes extends Route, State = undefined>(
  name: string,
  options: StandInOptions<State, Routes>,
): StandIn<State> {
  return new StandIn(name, options);
}
