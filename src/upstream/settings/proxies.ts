import { BlockList, isIP } from 'node:net';
import { z } from 'zod';
import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import { httpUrl, urlText } from './provider-list.ts';

/** The proxy through which a host is reached, if any. Its URL may hold credentials. */
export type ProxyChoice = (target: URL) => URL | undefined;

const text = z.string().trim();

/**
 * Reads the same proxy variables as Node does with `--use-env-proxy`, so that our calls and an SDK's take the same
 * route.
 */
export function readProxies(reader: SettingsReader): ProxyChoice {
  if (!isSwitchedOn(reader)) return () => undefined;
  const read = (variable: string, schema: z.ZodType<string>): string =>
    reader.optional(reader.has(variable) ? variable : variable.toUpperCase(), schema) ?? '';
  const http = httpUrl(read('http_proxy', urlText));
  const https = httpUrl(read('https_proxy', urlText));
  const exceptions =
    read('no_proxy', text)
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return (target) => {
    if (exceptions.some((exception) => covers(exception, target))) return undefined;
    return target.protocol === 'https:' ? https : http;
  };
}

/** Whether Node's proxy support is on. The last flag wins over earlier flags, and over NODE_USE_ENV_PROXY. */
function isSwitchedOn(reader: SettingsReader): boolean {
  const flags = [...(reader.optional('NODE_OPTIONS', text)?.split(/\s+/) ?? []), ...process.execArgv];
  const flag = flags.findLast((each) => /^--(no-)?use-env-proxy$/.test(each));
  return flag ? flag === '--use-env-proxy' : reader.optional('NODE_USE_ENV_PROXY', text) === '1';
}

function covers(exception: string, { hostname, port, protocol }: URL): boolean {
  const [, name = exception, onlyPort] = /^(\[.+\]|[^:]+):(\d+)$/.exec(exception) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  const host = bare(hostname);
  const pattern = bare(name);
  if (pattern === '*') return true;
  if (isIP(host)) return coversAddress(pattern, host);
  // `*.example.com` is only the hosts below it; `example.com` and `.example.com` are that host too.
  if (pattern.startsWith('*.')) return host.endsWith(pattern.slice(1));
  return `.${host}`.endsWith(pattern.replace(/^\.?/, '.'));
}

/** Matches an IP address against a pattern, which is one address, `first-last` or `network/bits`. */
function coversAddress(pattern: string, address: string): boolean {
  const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
  const [first = '', second = first] = pattern.split(/[-/]/);
  const list = new BlockList();
  try {
    if (pattern.includes('/')) list.addSubnet(first, Number.parseInt(second), family);
    else list.addRange(first, second, family);
  } catch {
    // The pattern is a host name, or an address of the other IP family.
    return false;
  }
  return list.check(address, family);
}

/** Strips the brackets of an IPv6 address, or the final dot of a name. */
function bare(host: string): string {
  return host.replaceAll(/^\[|[\].]$/g, '');
}
