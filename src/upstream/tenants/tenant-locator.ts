import type { LookupFunction } from 'node:net';
import type { UpstreamSettings } from '../upstream-settings.ts';
import type { CallTenant } from './call-tenant.ts';
import { accountUrl, endpointUrl } from './tenant-address.ts';

/** Finds the base URL of one provider for each tenant. */
export interface TenantLocator {
  urlOf(tenant: CallTenant): Promise<URL>;
  readonly lookupFor?: (url: URL) => LookupFunction;
}

/** Returns undefined if the provider has one URL for all tenants, or none. */
export function tenantLocator(
  { definition: { name, options }, endpointPolicy: policy }: UpstreamSettings,
  url: URL | undefined,
): TenantLocator | undefined {
  const { account, endpoint } = options;
  if (account && url) return { urlOf: async (tenant) => accountUrl(name, url, await account(tenant)) };
  if (!endpoint || !policy) return undefined;
  const urlOf = async (tenant: CallTenant): Promise<URL> => endpointUrl(name, policy, await endpoint(tenant));
  // A stand-in or `NAME_URL` gets every tenant's calls. The tenant's URL is still checked, as it is in production.
  if (url) return { urlOf: (tenant) => urlOf(tenant).then(() => url) };
  return { urlOf, lookupFor: (target) => policy.lookupFor(target) };
}
