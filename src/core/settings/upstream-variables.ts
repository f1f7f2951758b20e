/** What an upstream's variables start with: `parcel-carrier` has `PARCEL_CARRIER_URL`. */
export function variablePrefix(upstream: string): string {
  return upstream.toUpperCase().replaceAll('-', '_');
}

export function urlVariable(upstream: string): string {
  return `${variablePrefix(upstream)}_URL`;
}
