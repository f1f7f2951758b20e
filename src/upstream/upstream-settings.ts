import { type SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';
import { urlVariable, variablePrefix } from '../core/settings/upstream-variables.ts';
import { type CallPolicy, callPolicy, type UpstreamPolicy, upstreamPolicy } from './definition/policy.ts';
import type { AccessOptions, TlsOptions, UpstreamOptions } from './definition/upstream-options.ts';
import { type ProviderAccess, readAccess } from './settings/access.ts';
import { type ProviderAddress, providerList } from './settings/provider-list.ts';
import { type ProxyChoice, readProxies } from './settings/proxies.ts';
import { readTls } from './settings/tls.ts';
import { type UpstreamDefinition, definitionOf, type Upstream } from './upstream.ts';

/**
 * An upstream's definition combined with its environment variables. It holds secrets, so show `describeUpstream`
 * instead.
 */
export interface UpstreamSettings {
  readonly definition: UpstreamDefinition;
  readonly policy: UpstreamPolicy;
  readonly callPolicies: ReadonlyMap<string, CallPolicy>;
  /** Undefined if a stand-in will supply the providers. */
  readonly providers: readonly ProviderAddress[] | undefined;
  readonly proxyFor: ProxyChoice;
  accessTo(provider: string): ProviderAccess;
}

/** Reports every problem to `reader`, and starts nothing. The upstreams named in `standIns` may lack a URL. */
export function readUpstreamSettings(
  reader: SettingsReader,
  upstreams: Iterable<Upstream>,
  standIns: ReadonlySet<string> = new Set(),
): UpstreamSettings[] {
  const taken = new Set<string>();
  const proxyFor = readProxies(reader);
  return [...new Set(upstreams)].map(definitionOf).map((definition) => {
    const variable = urlVariable(definition.name);
    if (taken.has(variable)) reader.report(variable, 'would serve two upstreams; rename one of them');
    if (variable === 'DATABASE_URL')
      reader.report(variable, "is the database's; give the upstream another name");
    taken.add(variable);
    const standIn = standIns.has(definition.name) && !reader.has(variable);
    return { ...readOne(reader, definition, standIn), proxyFor };
  });
}

function readOne(
  reader: SettingsReader,
  definition: UpstreamDefinition,
  standIn: boolean,
): Omit<UpstreamSettings, 'proxyFor'> {
  const { name, options } = definition;
  const prefix = variablePrefix(name);
  const overrides = {
    readMs: reader.optional(`${prefix}_READ_TIMEOUT_MS`, wholeNumber(1)),
    limit: reader.optional(`${prefix}_MAX_CONCURRENT`, wholeNumber(1)),
    openMs: reader.optional(`${prefix}_BREAKER_OPEN_MS`, wholeNumber(1)),
  };
  const providers = standIn && usesHttp(options) ? undefined : readProviders(reader, definition);

  const accessBy = (given: AccessOptions, ownTls?: TlsOptions): ProviderAccess => ({
    ...readAccess(reader, name, given, standIn),
    tls: standIn ? undefined : readTls(reader, name, options.tls, ownTls),
  });
  const access = new Map<string, ProviderAccess>();
  for (const [provider, own] of Object.entries(options.providers ?? {})) {
    // A provider that is not in the URL list needs no credentials.
    if (providers?.length && !providers.some((listed) => listed.name === provider)) continue;
    // A provider with any option of its own inherits nothing, because a shared header or parameter may be another
    // provider's secret.
    access.set(provider, accessBy(Object.keys(own).length > 0 ? own : options, own.tls));
  }
  const shared = access.size > 0 ? undefined : accessBy(options);

  const operations = Object.entries(options.operations);
  return {
    definition,
    policy: upstreamPolicy(options, overrides),
    callPolicies: new Map(
      operations.map(([key, operation]) => [key, callPolicy(options, operation.options, overrides)]),
    ),
    providers,
    accessTo: (provider) => shared ?? access.get(provider)!,
  };
}

function readProviders(reader: SettingsReader, { name, options }: UpstreamDefinition): ProviderAddress[] {
  const declared = Object.keys(options.providers ?? {});
  if (!usesHttp(options))
    return (declared.length > 0 ? declared : [name]).map((name) => ({ name, url: undefined }));
  const variable = urlVariable(name);
  const list = providerList(declared);
  if (options.url === undefined || reader.has(variable)) {
    return reader.required(variable, list, `the base URL of the upstream ${name}`) ?? [];
  }
  const { data = [], error } = list.safeParse(options.url);
  for (const { message } of error?.issues ?? []) reader.report(`The url of the upstream ${name}`, message);
  return data;
}

function usesHttp({ operations, providers = {} }: UpstreamOptions): boolean {
  const adapters = Object.values(providers).flatMap(({ adapters = {} }) => Object.values(adapters));
  return [...Object.values(operations), ...adapters.map((adapter) => adapter?.via)].some(
    (operation) => typeof operation?.target === 'string',
  );
}
