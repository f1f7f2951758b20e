/** Splits a request's URL without decoding it. `search` keeps its question mark. */
export function splitUrl(url: string): { path: string; search: string } {
  const at = url.indexOf('?');
  return at < 0 ? { path: url, search: '' } : { path: url.slice(0, at), search: url.slice(at) };
}

/** The URL's path without a final slash. */
export function pathOf(url: string): string {
  const { path } = splitUrl(url);
  return path.endsWith('/') ? path.slice(0, -1) : path;
}
