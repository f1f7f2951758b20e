import { createHash } from 'node:crypto';
import { z } from 'zod';

export interface ProviderAddress {
  readonly name: string;
  /** Undefined if every operation is a function, or if each tenant has its own endpoint. */
  readonly url: URL | undefined;
  /** The address that is only handed to the functions, if every operation is one. It may be of any kind. */
  readonly functionUrl?: string | undefined;
}

export function httpUrl(text: string): URL | undefined {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  return url ?? undefined;
}

export const urlText = z
  .string()
  .trim()
  .refine((value) => httpUrl(value), 'must be an http:// or https:// URL');

/**
 * Derives a provider's name from its URL. Runs store the name, so it must not depend on the list's order. Logs show it,
 * so the path, which may hold a secret, is hashed.
 */
function nameFor({ host, pathname }: URL): string {
  const path = pathname.replace(/\/+$/, '');
  return path ? `${host}~${createHash('sha256').update(path).digest('hex').slice(0, 8)}` : host;
}

/** Splits the list at commas, except for those inside a query such as `?fields=a,b`. */
function entriesOf(list: string): string[] {
  const entries: string[] = [];
  for (const piece of list.split(',').map((text) => text.trim())) {
    if (entries.at(-1)?.includes('?') && !piece.includes('://')) entries.push(`${entries.pop()},${piece}`);
    else if (piece) entries.push(piece);
  }
  return entries;
}

function splitEntry(entry: string): { name: string | undefined; address: string } {
  // A name may be any that `nameFor` gives, so that a provider can keep it at a new address.
  const [, name, address = ''] =
    /^(?:((?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:~[\da-f]+)?)\s*=\s*)?(.*)$/s.exec(entry) ?? [];
  return { name, address };
}

/**
 * The providers of an upstream whose operations are all functions. Their names are the datasource's, whatever the
 * list says, because runs store them. A single provider gets the whole text, which only its SDK has to understand.
 */
export function functionProviders(
  upstream: string,
  declared: readonly string[],
  list = '',
): ProviderAddress[] {
  if (declared.length === 0)
    return [{ name: upstream, url: undefined, functionUrl: list.trim() || undefined }];
  const entries = entriesOf(list).map(splitEntry);
  return declared.map((name, index) => {
    const entry = entries.find((each, place) => (each.name ? each.name === name : place === index));
    return { name, url: undefined, functionUrl: entry?.address };
  });
}

/**
 * Parses `url,url` or `name=url,name=url`, in failover order. If the datasource declares providers, only their names
 * are allowed.
 */
export function providerList(declared: readonly string[]): z.ZodType<ProviderAddress[]> {
  return z.string().transform((list, context) => {
    const providers = entriesOf(list).map((entry) => {
      const { name, address } = splitEntry(entry);
      const url = httpUrl(address);
      return { name: name ?? (url ? nameFor(url) : ''), url };
    });
    const names = providers.map(({ name }) => name);
    if (providers.length === 0 || providers.some(({ url }) => !url)) {
      context.addIssue('must be an http:// or https:// URL, or several with commas between');
    } else if (new Set(names).size < names.length) {
      context.addIssue('lists one provider twice; tell them apart as name=url');
    } else if (declared.length > 0 && names.some((name) => !declared.includes(name))) {
      context.addIssue(`must give each URL as name=url, with the datasource's names: ${declared.join(', ')}`);
    }
    return providers;
  });
}
