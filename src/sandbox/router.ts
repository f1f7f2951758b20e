import { unescape } from 'node:querystring';
import { UsageError } from '../core/usage-error.ts';

const PARAMETER = /\{([^}]+)\}/;

export interface RouteMatch<Handler> {
  readonly route: string;
  readonly handler: Handler;
  readonly params: Record<string, string>;
}

export class Router<Handler> {
  readonly routes: readonly string[];
  readonly #patterns;

  constructor(handlers: Readonly<Record<string, Handler>>) {
    this.routes = Object.keys(handlers);
    this.#patterns = Object.entries(handlers)
      .map(([route, handler]) => ({ route, handler, ...compile(route) }))
      // Routes with fewer parameters come first, so that /pets/mine wins over /pets/{id} in any order of definition.
      .sort((a, b) => a.names.length - b.names.length);
  }

  match(method: string, path: string): RouteMatch<Handler> | undefined {
    const line = `${method} ${path}`;
    for (const { route, handler, names, pattern } of this.#patterns) {
      const found = pattern.exec(line);
      if (!found) continue;
      const params = Object.fromEntries(names.map((name, index) => [name, unescape(found[index + 1]!)]));
      return { route, handler, params };
    }
    return undefined;
  }
}

function compile(route: string): { names: string[]; pattern: RegExp } {
  if (!/^[A-Z]+ \/[^\s?]*$/.test(route)) {
    throw new UsageError(`A route is a method and a path, such as 'GET /pets/{id}', but one is '${route}'.`);
  }
  const parts = route.split(PARAMETER);
  const source = parts.map((part, index) => (index % 2 ? '([^/]+)' : part.replaceAll(/\W/g, '\\$&')));
  return { names: parts.filter((_, index) => index % 2), pattern: new RegExp(`^${source.join('')}$`) };
}
