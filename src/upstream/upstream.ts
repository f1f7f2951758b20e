import { refuseMisplacedCall } from '../core/network-guard.ts';
import { requireScope, type Scope } from '../core/scope.ts';
import type { BatchedRead } from './definition/batched.ts';
import type { Operation } from './definition/operation.ts';
import { checkUpstream, type Operations, type UpstreamOptions } from './definition/upstream-options.ts';
import type { Done, Outcome, Refused } from './outcome.ts';

export interface ReadCallOptions {
  /** Asks only this provider. */
  readonly provider?: string;
  /** Bypasses the cache, coalescing and the fallback. */
  readonly fresh?: boolean;
}

export interface WriteCallOptions {
  /** Sends only to this provider. */
  readonly provider?: string;
  /** By default each call makes a key of its own, and keeps it for all its attempts. */
  readonly idempotencyKey?: string;
}

type Arguments<Input, Options> = {} extends Input
  ? [input?: Input, options?: Options]
  : [input: Input, options?: Options];

export interface ReadCall<Input, Value, Refusal> {
  (...call: Arguments<Input, ReadCallOptions>): Promise<Value>;
  /** Returns a refusal instead of throwing it, and names the provider. It never uses the fallback. */
  outcome(...call: Arguments<Input, ReadCallOptions>): Promise<Done<Value> | Refused<Refusal>>;
}

type CallOf<Op> =
  Op extends BatchedRead<infer Id, infer Item>
    ? (id: Id) => Promise<Item | null>
    : Op extends Operation<infer Kind, infer Input, infer Value, infer Refusal>
      ? Kind extends 'read'
        ? ReadCall<Input, Value, Refusal>
        : (...call: Arguments<Input, WriteCallOptions>) => Promise<Outcome<Value, Refusal>>
      : never;

export interface UpstreamDefinition {
  readonly name: string;
  readonly options: UpstreamOptions;
}

// The key is a symbol, so that it can't collide with an operation's name.
const definitionKey: unique symbol = Symbol('upstream');

export type Upstream<Ops extends Operations = {}> = { readonly [Name in keyof Ops]: CallOf<Ops[Name]> } & {
  readonly [definitionKey]: UpstreamDefinition;
};

/** One operation of an upstream in a running application. */
export interface RunningOperation {
  call(scope: Scope, input: unknown, options?: object): Promise<unknown>;
  outcome?(scope: Scope, input: unknown, options?: object): Promise<unknown>;
}

/** What a running application registers in its `Services` for each upstream definition. */
export interface UpstreamInstance {
  readonly providerNames: readonly string[];
  /** Gives `work` the operation as this scope's tenant has it. */
  use<T>(scope: Scope, key: string, work: (operation: RunningOperation) => Promise<T>): Promise<T>;
}

/** Defines an external service. The value is inert: its calls find their application through the scope. */
export function upstream<Ops extends Operations>(name: string, options: UpstreamOptions<Ops>): Upstream<Ops> {
  const definition = { name, options } as UpstreamDefinition;
  checkUpstream(name, definition.options);
  const calls = Object.entries(options.operations).map(([key, { kind }]) => {
    const call = entryPoint(definition, key, 'call');
    return [
      key,
      kind === 'read' ? Object.assign(call, { outcome: entryPoint(definition, key, 'outcome') }) : call,
    ];
  });
  return { ...Object.fromEntries(calls), [definitionKey]: definition };
}

function entryPoint(definition: UpstreamDefinition, key: string, method: keyof RunningOperation): object {
  const label = `${definition.name}.${key}`;
  return (input: unknown, options?: object): Promise<unknown> => {
    try {
      const scope = requireScope(label);
      refuseMisplacedCall(scope, label);
      const instance = scope.runtime.services.resolve<UpstreamInstance>(definition, label);
      return instance.use(scope, key, (operation) => operation[method]!(scope, input, options));
    } catch (error) {
      return Promise.reject(error);
    }
  };
}

export function isUpstream(value: unknown): value is Upstream {
  return definitionKey in Object(value);
}

export function definitionOf(service: Upstream): UpstreamDefinition {
  return service[definitionKey];
}

export function nameOf(service: Upstream): string {
  return service[definitionKey].name;
}

/** Returns the providers' names, in failover order. */
export function providersOf(service: Upstream): readonly string[] {
  const { services } = requireScope('providersOf()').runtime;
  return services.resolve<UpstreamInstance>(definitionOf(service), nameOf(service)).providerNames;
}
