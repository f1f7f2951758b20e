import { BreakwaterError } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';

const RESERVED_NAMES = ['query', 'body', 'headers'];

// Servers and proxies resolve these, even when encoded, and would reach another resource.
const NOT_A_SEGMENT = new Set(['', '.', '..']);

/** A method and a path template, such as `GET /balances/{memberId}`. */
export class Route {
  readonly method: string;
  /** Literal text and parameter names by turns, starting and ending with text. */
  readonly #parts: readonly string[];

  private constructor(method: string, parts: readonly string[]) {
    this.method = method;
    this.#parts = parts;
  }

  static parse(route: string): Route {
    const [, method, path = ''] = /^([A-Z]+)(?: +([/?](?:[^{}]|\{[^{}]+\})*))?$/.exec(route) ?? [];
    if (!method) throw new UsageError(`A route looks like 'GET /things/{id}', but is '${route}'.`);
    const parts = path.split(/[{}]/).map((part, index) => {
      if (index % 2 === 0) return part.replace(/[^!"$-~]+/g, encodeURIComponent);
      if (!RESERVED_NAMES.includes(part)) return part;
      throw new UsageError(`'${route}' needs another name for {${part}}, which is a key of every input.`);
    });
    return new Route(method, parts);
  }

  /** Each parameter stays one segment, whatever it holds. */
  path(upstream: string, parameters: Readonly<Record<string, unknown>>): string {
    const parts = this.#parts;
    let path = parts[0]!;
    for (let index = 1; index < parts.length; index += 2) {
      const name = parts[index]!;
      path += segment(upstream, name, parameters[name]) + parts[index + 1]!;
    }
    return path;
  }
}

function segment(upstream: string, name: string, value: unknown): string {
  if (value === undefined || typeof value === 'object') {
    const found = value ? 'an object' : String(value);
    throw new UsageError(`A call to ${upstream} needs text or a number for {${name}}, but got ${found}.`);
  }
  const text = String(value as string);
  if (text.isWellFormed() && !NOT_A_SEGMENT.has(text)) return encodeURIComponent(text);
  throw new BreakwaterError('NOT_FOUND', `${upstream} can have no record with this ${name}.`, {
    details: { upstream },
  });
}
