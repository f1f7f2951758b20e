import type { LookupFunction } from 'node:net';
import type { UpstreamSettings } from '../upstream-settings.ts';
import type { CallTenant } from './call-tenant.ts';
import { accountLabel, accountUrl, endpointUrl } from './tenant-address.ts';

/** Finds the base URL of one provider for each tenant. */
export interface TenantLocator {
  addressOf(tenant: CallTenant): Promise<{ readonly url: URL; readonly account?: string }>;
  readonly lookupFor?: (url: URL) => LookupFunction;
}

/** Returns undefined if the provider has one URL for all tenants, or none. */
export function tenantLocator(
  { definition: { name, options }, endpointPolicy: policy }: UpstreamSettings,
  url: URL | undefined,
): TenantLocator | undefined {
  const { account, endpoint } = options;
  if (account && url) {
    return {
      async addressOf(tenant) {
        const label = accountLabel(name, await account(tenant));
        return { url: accountUrl(name, url, label), account: label };
      },
    };
  }
  if (!endpoint || !policy) return undefined;
  const urlOf = async (tenant: CallTenant): Promise<URL> => endpointUrl(name, policy, await endpoint(tenant));
  // A stand-in or `NAME_URL` gets every tenant's calls. The tenant's URL is still checked, as it is in production.
  if (url) return { addressOf: (tenant) => urlOf(tenant).then(() => ({ url })) };
  return {
    addressOf: async (tenant) => ({ url: await urlOf(tenant) }),
    lookupFor: (target) => policy.lookupFor(target),
  };
}
