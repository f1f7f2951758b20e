import { z } from 'zod';
import { flag, type SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';
import { urlVariable, variablePrefix } from '../core/settings/upstream-variables.ts';
import { type CallPolicy, callPolicy, type UpstreamPolicy, upstreamPolicy } from './definition/policy.ts';
import type { AccessOptions, TlsOptions, UpstreamOptions } from './definition/upstream-options.ts';
import { type ProviderAccess, readAccess } from './settings/access.ts';
import { functionProviders, type ProviderAddress, providerList } from './settings/provider-list.ts';
import { type ProxyChoice, readProxies } from './settings/proxies.ts';
import { readTls } from './settings/tls.ts';
import { EndpointPolicy, networkList } from './tenants/endpoint-policy.ts';
import { templateProblem } from './tenants/tenant-address.ts';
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
  /** Set if the upstream calls tenants' own endpoints. */
  readonly endpointPolicy: EndpointPolicy | undefined;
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
    const settings = readOne(reader, definition, standIn);
    const callsTenants = settings.endpointPolicy && settings.providers?.some(({ url }) => !url);
    return { ...settings, proxyFor: callsTenants ? proxyToTenants(reader, definition, proxyFor) : proxyFor };
  });
}

/** A proxy resolves host names itself, so only the proxy can keep a tenant's URL out of the private network. */
function proxyToTenants(
  reader: SettingsReader,
  { name }: UpstreamDefinition,
  proxyFor: ProxyChoice,
): ProxyChoice {
  const variable = `${variablePrefix(name)}_USE_PROXY`;
  const usesProxy = reader.optional(variable, flag);
  if (!reader.has(variable) && proxyFor(new URL('https://tenant.invalid'))) {
    reader.report(
      variable,
      `must be set, because ${name} calls URLs that tenants give: true if the proxy refuses private addresses, or false to connect directly`,
    );
  }
  return usesProxy ? proxyFor : () => undefined;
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
  const providers = standIn ? undefined : readProviders(reader, definition);

  for (const { url } of providers ?? []) {
    const problem = url && templateProblem(url, options.account !== undefined);
    if (problem) reader.report(`The URL of the upstream ${name}`, problem);
  }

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
    endpointPolicy:
      options.endpoint && new EndpointPolicy(reader.optional(`${prefix}_ALLOWED_NETWORKS`, networkList)),
    accessTo: (provider) => shared ?? access.get(provider)!,
  };
}

function readProviders(reader: SettingsReader, { name, options }: UpstreamDefinition): ProviderAddress[] {
  const declared = Object.keys(options.providers ?? {});
  const variable = urlVariable(name);
  if (!usesHttp(options))
    return functionProviders(name, declared, reader.optional(variable, z.string()) ?? options.url);
  if (options.endpoint && !reader.has(variable)) return [{ name, url: undefined }];
  const list = providerList(declared);
  if (options.url === undefined || reader.has(variable)) {
    return reader.required(variable, list, `the base URL of the upstream ${name}`) ?? [];
  }
  const { data = [], error } = list.safeParse(options.url);
  for (const { message } of error?.issues ?? []) reader.report(`The url of the upstream ${name}`, message);
  return data;
}

export function usesHttp({ operations, providers = {} }: UpstreamOptions): boolean {
  const adapters = Object.values(providers).flatMap(({ adapters = {} }) => Object.values(adapters));
  return [...Object.values(operations), ...adapters.map((adapter) => adapter?.via)].some(
    (operation) => typeof operation?.target === 'string',
  );
}
