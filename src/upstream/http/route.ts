import { BreakwaterError } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Style, StyleMap } from '../definition/operation-options.ts';
import { percentEncode, styledText } from './styles.ts';

const RESERVED_NAMES = ['query', 'body', 'headers'];

// Servers and proxies resolve these segments, even when they are encoded, so the request would reach another resource.
const NOT_A_SEGMENT = new Set(['', '.', '..']);

/** A method and a path template, such as `GET /balances/{memberId}`. */
export class Route {
  readonly method: string;
  /** Literal text alternates with parameter names. The first and last items are text. */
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

  /** Fills in the template. Each parameter is encoded so that it stays one path segment, whatever it holds. */
  path(upstream: string, parameters: Readonly<Record<string, unknown>>, styles?: StyleMap): string {
    const parts = this.#parts;
    let path = parts[0]!;
    for (let index = 1; index < parts.length; index += 2) {
      const name = parts[index]!;
      const style = styles && Object.hasOwn(styles, name) ? styles[name] : undefined;
      path += segment(upstream, name, parameters[name], style) + parts[index + 1]!;
    }
    return path;
  }
}

function segment(upstream: string, name: string, value: unknown, style: Style | undefined): string {
  if (value == null || (typeof value === 'object' && !style)) {
    const found = value ? 'an object' : String(value);
    throw new UsageError(`A call to ${upstream} needs text or a number for {${name}}, but got ${found}.`);
  }
  if (style) {
    const written = styledText(name, value, style, percentEncode);
    if (!NOT_A_SEGMENT.has(written.replaceAll('%2E', '.'))) return written;
  } else {
    const text = String(value as string);
    if (text.isWellFormed() && !NOT_A_SEGMENT.has(text)) return encodeURIComponent(text);
  }
  throw new BreakwaterError('NOT_FOUND', `${upstream} can have no record with this ${name}.`, {
    details: { upstream },
  });
}
