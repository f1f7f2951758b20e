import { z } from 'zod';
import { UsageError } from '../../core/usage-error.ts';
import { Route } from '../http/route.ts';
import type { CallTenant } from '../tenants/call-tenant.ts';
import type { Auth, Setting } from './auth.ts';
import type { Operation } from './operation.ts';
import { callback, headerName, optionSchemas } from './operation-options.ts';
import { checkOptions, count, type PolicyOptions, policyShape, someOf, statuses } from './policy-options.ts';

export type Operations = Readonly<Record<string, Operation>>;

/** Each option except `passphrase` is PEM text or the path of a PEM file. */
export interface TlsOptions {
  /** Certificate authorities that are trusted besides the default ones. */
  readonly ca?: Setting;
  /** The client certificate, followed by any intermediate ones. */
  readonly cert?: Setting;
  readonly key?: Setting;
  readonly passphrase?: Setting;
}

/** The credentials, headers and parameters that are sent with every HTTP call. */
export interface AccessOptions {
  readonly auth?: Auth;
  readonly headers?: Readonly<Record<string, Setting>>;
  readonly query?: Readonly<Record<string, Setting>>;
  /** These options also apply to the token endpoint. A provider without its own uses the upstream's. */
  readonly tls?: TlsOptions;
}

/** How a provider with another API serves an operation. */
export interface Adapter<Input = unknown, Kind = Operation['kind'], Value = unknown> {
  /**
   * The provider's own operation, which must be of the same kind. Its `returns` converts the answer to the shared
   * value.
   */
  readonly via: Operation<Kind, unknown, Value>;
  /** Turns the shared input into the input of `via`. */
  input?(input: Input): unknown;
}

export interface ProviderOptions<Ops extends Operations = Operations> extends AccessOptions {
  readonly adapters?: {
    readonly [Name in keyof Ops]?: Ops[Name] extends Operation<infer Kind, infer Input, infer Value>
      ? Adapter<Input, Kind, Value>
      : never;
  };
}

export interface UpstreamOptions<Ops extends Operations = Operations> extends PolicyOptions, AccessOptions {
  readonly operations: Ops;
  /** The default for `<NAME>_URL`, in the same format. */
  readonly url?: string;
  /** Gives each tenant its own breaker, rate limit, retry budget and cache, and a fair part of the bulkhead. */
  readonly perTenant?: boolean;
  /** Gives the DNS label that replaces `{account}` in the URL. It needs `perTenant`, and is asked at each attempt. */
  readonly account?: (tenant: CallTenant) => Promise<string> | string;
  /** Gives the tenant's own base URL, which must be public and HTTPS. It needs `perTenant`, and is asked at each attempt. */
  readonly endpoint?: (tenant: CallTenant) => Promise<string> | string;
  /** Statuses by which this service promises that nothing was done, besides 429. */
  readonly nothingDone?: readonly number[];
  /** The client's headers that are passed on. None by default. */
  readonly forwardHeaders?: readonly string[];
  /**
   * Options for single providers, by their names in `<NAME>_URL`. A provider that sets any option inherits none of the
   * upstream's `auth`, `headers` and `query`.
   */
  readonly providers?: Readonly<Record<string, ProviderOptions<NoInfer<Ops>>>>;
}

const setting = z.union(
  [z.string(), z.looseObject({ variable: z.string() })],
  'must be text or fromEnv(...)',
);
const accessShape = {
  auth: z.union(
    [
      callback,
      z.object({ scheme: z.literal('header'), name: headerName, secret: setting }),
      z.object({ scheme: z.literal('basic'), user: setting, password: setting }),
      z.object({ scheme: z.literal('oauth2'), tokenUrl: setting, clientId: setting, clientSecret: setting }),
    ],
    'must be a function, or bearer(), basic(), apiKey() or oauth2() with text or fromEnv(...) in each place',
  ),
  headers: z.record(headerName, setting),
  query: z.record(z.string(), setting),
  tls: someOf({ ca: setting, cert: setting, key: setting, passphrase: setting }),
};
const operation = z.looseObject(
  {
    kind: z.string(),
    target: z.union([z.string(), callback]),
    batch: z.strictObject({ input: callback, pick: callback, maxSize: count.optional() }).optional(),
  },
  'must come from read(), idempotentWrite() or write()',
);
const adapters = z.record(z.string(), z.strictObject({ via: operation, input: callback.optional() }));
const upstreamSchema = z
  .strictObject({
    ...policyShape,
    ...accessShape,
    url: z.string(),
    perTenant: z.boolean(),
    account: callback,
    endpoint: callback,
    nothingDone: statuses,
    forwardHeaders: z.array(headerName),
    providers: z.record(z.string(), someOf({ ...accessShape, adapters })),
  })
  .partial()
  .extend({ operations: z.record(z.string(), operation) });

export function checkUpstream(name: string, options: UpstreamOptions): void {
  if (!/^[a-z][\w-]*$/i.test(name)) {
    throw new UsageError(`An upstream's name is a letter, then letters, digits, - or _, but is '${name}'.`);
  }
  checkOptions(`The upstream ${name}`, upstreamSchema, options);
  const conflict = tenantConflict(options);
  if (conflict) throw new UsageError(`The upstream ${name} ${conflict}.`);
  for (const [key, operation] of Object.entries(options.operations))
    checkOperation(`${name}.${key}`, operation);
  for (const [provider, { adapters = {} }] of Object.entries(options.providers ?? {})) {
    for (const [key, adapter] of Object.entries(adapters)) {
      const what = `The adapter for ${name}.${key} at ${provider}`;
      if (!adapter || adapter.via.kind !== options.operations[key]?.kind) {
        throw new UsageError(`${what} needs an operation of that name and of the same kind.`);
      }
      checkOperation(what, adapter.via);
    }
  }
}

function tenantConflict(options: UpstreamOptions): string | undefined {
  const { perTenant, account, endpoint, auth, bulkhead, operations } = options;
  if (!perTenant)
    return (account ?? endpoint) && `needs perTenant: true for its ${account ? 'account' : 'endpoint'}`;
  if (bulkhead?.adaptive)
    return "can't be both perTenant and adaptive, because one slow tenant would lower the limit of all. Remove bulkhead.adaptive";
  if (!endpoint) return undefined;
  const other = (['url', 'account', 'providers', 'forwardHeaders'] as const).find(
    (option) => options[option],
  );
  if (other) return `calls each tenant's own endpoint, so it can't have ${other}`;
  if (typeof auth === 'object')
    return "would send one secret to every tenant's endpoint. Make auth a function that gives the tenant's own";
  if (Object.values(operations).some(({ target }) => typeof target === 'function'))
    return "calls each tenant's own endpoint, so its operations must be routes and not functions";
  return undefined;
}

function checkOperation(what: string, { kind, target, options }: Operation): void {
  checkOptions(what, optionSchemas[typeof target === 'string' ? 'http' : 'function'][kind], options);
  if (typeof target === 'string') Route.parse(target);
}
