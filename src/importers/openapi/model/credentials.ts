import type { ApiDocument } from '../document/api-document.ts';
import { asList, asNode, asText, type JsonNode } from '../document/json-node.ts';
import { Names } from '../../source/names.ts';
import type { DocumentEndpoint } from './endpoints.ts';

/**
 * A credential that the gateway sends to the service. It is read from variables, and isn't sent while they are unset.
 */
export type Credential = { readonly variables: readonly string[] } & (
  | { readonly kind: 'header' | 'query'; readonly name: string }
  | { readonly kind: 'bearer' | 'basic' | 'oauth2' }
);

const BEARER: Credential = { kind: 'bearer', variables: ['TOKEN'] };

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function readCredentials(
  document: ApiDocument,
  endpoints: readonly DocumentEndpoint[],
  prefix: string,
): { credentials: Credential[]; warnings: string[] } {
  const requirements = endpoints.flatMap(({ definition }) =>
    asList(definition.security ?? document.root.security),
  );
  const required = new Set(requirements.flatMap((requirement) => Object.keys(asNode(requirement))));
  const declared = Object.entries(document.components('securitySchemes'));
  // Many documents declare a scheme and forget to require it.
  const used = declared.some(([name]) => required.has(name))
    ? declared.filter(([name]) => required.has(name))
    : declared;

  const warnings: string[] = [];
  const byPlace = new Map<string, Credential>();
  for (const [name, scheme] of used) {
    const credential = credentialOf(asNode(scheme));
    const place =
      credential && 'name' in credential ? `${credential.kind} ${credential.name.toLowerCase()}` : 'auth';
    if (credential && !byPlace.has(place)) byPlace.set(place, credential);
    else if (!credential || credential.kind !== byPlace.get(place)?.kind) {
      warnings.push(`The security scheme ${name} is left out; to use it, set \`auth\` in the datasource`);
    }
  }
  // Some documents say nothing of the token that their service wants.
  if (byPlace.size === 0) byPlace.set('auth', BEARER);

  const names = new Names();
  const credentials = [...byPlace.values()].map((credential) => ({
    ...credential,
    variables: credential.variables.map((suffix) => names.claim(`${prefix}_${suffix}`)),
  }));
  return { credentials, warnings };
}

function credentialOf(scheme: JsonNode): Credential | undefined {
  const type = asText(scheme.type === 'http' ? scheme.scheme : scheme.type)?.toLowerCase();
  const name = asText(scheme.name) ?? '';
  if (type === 'basic') return { kind: 'basic', variables: ['USER', 'PASSWORD'] };
  if (type === 'oauth2' && asNode(scheme.flows).clientCredentials) {
    return { kind: 'oauth2', variables: ['TOKEN_URL', 'CLIENT_ID', 'CLIENT_SECRET'] };
  }
  if (type === 'bearer' || type === 'oauth2' || type === 'openidconnect') return BEARER;
  if (type !== 'apikey') return undefined;
  if (scheme.in === 'cookie') return { kind: 'header', name: 'Cookie', variables: ['COOKIE'] };
  if (scheme.in === 'query' && name) return { kind: 'query', name, variables: ['API_KEY'] };
  return HEADER_NAME.test(name) ? { kind: 'header', name, variables: ['API_KEY'] } : undefined;
}
