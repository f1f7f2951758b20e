import { DevalueError, parse, stringify } from 'devalue';
import { UsageError } from '../core/usage-error.ts';

const buffers = { Buffer: (value: unknown) => Buffer.isBuffer(value) && [value.toString('base64')] };

const instances = {
  Function: (value: unknown) => typeof value === 'function',
  Instance: (value: unknown) =>
    Object.prototype.toString.call(value) === '[object Object]' &&
    Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) !== null && {
      ...(value as object),
    },
};

const revivers = {
  Buffer: ([base64]: [string]) => Buffer.from(base64, 'base64'),
  Function: () => undefined,
  Instance: (fields: object) => fields,
};

/** Text that PostgreSQL accepts, and from which dates, bigints, maps, sets and bytes come back as they were. */
export function encode(value: unknown, what: string): string {
  try {
    return stringify(value, buffers);
  } catch (error) {
    if (!(error instanceof DevalueError)) throw error;
    throw new UsageError(`${what} must be plain data, to be stored. ${error.message} at value${error.path}.`);
  }
}

/** For values that were not written with storage in mind: an instance of a class keeps its fields only. */
export function encodeLoosely(value: unknown): string {
  return stringify(value, { ...buffers, ...instances });
}

export function decode<T>(text: string): T {
  return parse(text, revivers) as T;
}

/** For a text column, from text that may hold anything. */
export function storableText(text: string, maxLength: number): string {
  return text.slice(0, maxLength).toWellFormed().replaceAll('\0', '\uFFFD');
}
