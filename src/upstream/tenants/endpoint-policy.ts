import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { z } from 'zod';

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

/** Throws unless each network is an address, or `address/bits`. */
function blockListOf(networks: readonly string[]): BlockList {
  const list = new BlockList();
  for (const network of networks) {
    const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(network) ?? [];
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

/**
 * The blocks that IANA's special-purpose registries don't list as globally reachable, with multicast, the IPv6 blocks
 * that embed an IPv4 address, and the address at which Azure's hosts serve their virtual machines.
 */
const NOT_PUBLIC = blockListOf(
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
   192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
   2001::/23 2001:db8::/32 2002::/16 3fff::/20`.split(/\s+/),
);
const GLOBAL_IPV6 = blockListOf(['2000::/3']);

export function isPublicAddress(address: string): boolean {
  const family = familyOf(address);
  if (!isIP(address) || NOT_PUBLIC.check(address, family)) return false;
  return family === 'ipv4' || GLOBAL_IPV6.check(address, family);
}

export const networkList: z.ZodType<BlockList> = z.string().transform((text, context) => {
  try {
    return blockListOf(text.match(/[^\s,]+/g) ?? []);
  } catch {
    context.addIssue('must be addresses or blocks, such as 10.1.0.0/16, with commas between');
    return z.NEVER;
  }
});

/**
 * Decides where a URL that a tenant typed may lead: over HTTPS to a public address, or to a network that the operator
 * allows. Otherwise a tenant could make the gateway call services inside its own network.
 */
export class EndpointPolicy {
  readonly #allowed: BlockList | undefined;

  constructor(allowed: BlockList | undefined) {
    this.#allowed = allowed;
  }

  /** Checks all that the URL itself shows. Node doesn't call `lookupFor` for a host that is an address already. */
  problemWith({ protocol, hostname }: URL): string | undefined {
    const host = hostname.replaceAll(/^\[|\]$/g, '');
    if (protocol !== 'https:' && (protocol !== 'http:' || !this.#allowed)) return 'must begin with https://';
    if (!isIP(host) || this.#permits(host, protocol)) return undefined;
    return isPublicAddress(host) ? 'must begin with https://' : 'is not a public address';
  }

  /**
   * Checks the very addresses that a socket will connect to. A check before connecting would not do, as the name's
   * owner could give another address the second time.
   */
  lookupFor({ protocol }: URL): LookupFunction {
    return (hostname, options, callback) =>
      lookup(hostname, { ...options, all: true }, (error, found) => {
        if (error) return callback(error, []);
        const permitted = found.filter(({ address }) => this.#permits(address, protocol));
        const [first] = permitted;
        if (!first) {
          const refusal = new Error('The host has no address that may be called.');
          callback(Object.assign(refusal, { code: 'ADDRESS_NOT_ALLOWED' }), []);
        } else if (options.all) callback(null, permitted);
        else callback(null, first.address, first.family);
      });
  }

  #permits(address: string, protocol: string): boolean {
    if (this.#allowed?.check(address, familyOf(address))) return true;
    return protocol === 'https:' && isPublicAddress(address);
  }
}
