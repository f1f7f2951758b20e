import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { EndpointPolicy } from './endpoint-policy.ts';

export const ACCOUNT = '{account}';

const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;
const NOT_A_LABEL = "the tenant's account is not a single DNS label";
/** The placeholder must be in the host's first label, below a fixed domain, so that no value can choose the domain. */
const HOST_TEMPLATE = /^[a-z\d-]*\{account\}[a-z\d-]*\.(localhost|[^{}.]+(\.[^{}.]+)+\.?)$/;

/** A tenant's account or URL can't be used. The message never quotes it, as a URL may hold a secret. */
export class BadTenantAddress extends BreakwaterError {
  readonly problem: string;

  constructor(upstream: string, problem: string) {
    super('BAD_USER_INPUT', `${upstream} was not called: ${problem}.`, { details: { upstream } });
    this.problem = problem;
  }
}

/** Says what is wrong with a provider's URL, for an upstream with or without an `account` function. */
export function templateProblem(url: URL, hasAccount: boolean): string | undefined {
  const rest = url.username + url.password + url.pathname + url.search;
  const inHost = /[{}]/.test(url.hostname);
  if (/(\{|%7B)account(\}|%7D)/i.test(rest) || (inHost && !HOST_TEMPLATE.test(url.hostname)))
    return `may hold ${ACCOUNT} only in the first label of its host, as in https://${ACCOUNT}.example.com`;
  return inHost && !hasAccount
    ? `holds ${ACCOUNT}, so the upstream needs perTenant: true and an account function`
    : undefined;
}

/** Checks what an `account` function gave. */
export function accountLabel(upstream: string, given: unknown): string {
  if (typeof given === 'string' && DNS_LABEL.test(given)) return given;
  throw new BadTenantAddress(upstream, NOT_A_LABEL);
}

/** Puts a tenant's checked account into a provider's URL. */
export function accountUrl(upstream: string, template: URL, label: string): URL {
  const url = URL.parse(template.href.replace(ACCOUNT, label));
  if (url) return url;
  throw new BadTenantAddress(upstream, NOT_A_LABEL);
}

/** Checks the URL that a tenant has given. The addresses of a host name are checked when it is resolved. */
export function endpointUrl(upstream: string, policy: EndpointPolicy, given: unknown): URL {
  const url = typeof given === 'string' ? URL.parse(given) : null;
  const problem = url ? policy.problemWith(url) : 'is missing, or is not a URL';
  if (problem) throw new BadTenantAddress(upstream, `the tenant's endpoint ${problem}`);
  return url!;
}
