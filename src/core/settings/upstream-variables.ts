/**
 * Returns the prefix of an upstream's environment variables. For example, `parcel-carrier` has `PARCEL_CARRIER_URL`.
 */
export function variablePrefix(upstream: string): string {
  return upstream.toUpperCase().replaceAll('-', '_');
}

export function urlVariable(upstream: string): string {
  return `${variablePrefix(upstream)}_URL`;
}
