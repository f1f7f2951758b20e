import { types } from 'node:util';
import { defaultParseOperations, DevalueError, parse, stringify } from 'devalue';
import { microsecondsOf, withMicroseconds } from '../../core/values/exact-date.ts';
import { isExactJson, parseJson, stringifyJson } from '../../core/values/exact-json.ts';
import { isDeeperThan, isPlainObject } from '../../core/values/plain-data.ts';
import { UsageError } from '../../core/usage-error.ts';
import { isEmbeddable, toPlain } from '../../database/mapping/snapshot.ts';
import { fieldsOfRow, unchangeableRow } from './stored-row.ts';

/** The types that devalue stores by itself, beside plain objects and typed arrays. */
const BUILT_IN =
  /^\[object (Array|ArrayBuffer|BigInt|Boolean|Date|Map|Number|RegExp|Set|String|URL|URLSearchParams|Temporal\.\w+)\]$/;

export function isBuiltIn(value: object): boolean {
  return ArrayBuffer.isView(value) || BUILT_IN.test(Object.prototype.toString.call(value));
}

function inBase64(bytes: Uint8Array): [string] {
  return [Buffer.from(bytes).toString('base64')];
}

/** JSON from a client or an upstream may have the key `__proto__`, which devalue refuses. */
function entriesOf(value: unknown): unknown {
  return isPlainObject(value) && Object.hasOwn(value, '__proto__') && Object.entries(value);
}

function fieldsOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || isBuiltIn(value)) return false;
  if (isPlainObject(value) && Object.getOwnPropertySymbols(value).length === 0) return false;
  const fields = Object.fromEntries(Object.entries(value));
  return types.isNativeError(value) ? { name: value.name, message: value.message, ...fields } : fields;
}

function exactDate(value: unknown): unknown {
  return types.isDate(value) && microsecondsOf(value) > 0 && [value.getTime(), microsecondsOf(value)];
}

type Reducers = Record<string, (value: unknown) => unknown>;

const strict = {
  ExactDate: exactDate,
  // Only the view's own bytes are stored, because its buffer may be a pool that also holds other requests' data.
  Buffer: (value: unknown) => types.isUint8Array(value) && inBase64(value),
  Entries: entriesOf,
};

// A repeated write is recognised by a hash of this encoding, so the encoding of a value must never change.
const loose = {
  ExactDate: exactDate,
  Buffer: (value: unknown) => Buffer.isBuffer(value) && inBase64(value),
  Function: (value: unknown) => typeof value === 'function' || typeof value === 'symbol',
  Instance: fieldsOf,
  Entries: entriesOf,
};

/** The reducers for a step's result. An ORM object that is not a row, such as an embeddable, keeps its fields. */
const withRows = {
  Row: fieldsOfRow,
  Embeddable: (value: unknown) => isEmbeddable(value) && toPlain(value),
};

type CheckedParts = [output: unknown, checkedAt: number, given?: string];

const revivers = {
  Checked: ([output]: CheckedParts) => output,
  Row: unchangeableRow,
  Embeddable: (fields: object) => fields,
  ExactDate: ([time, microseconds]: [number, number]) => withMicroseconds(new Date(time), microseconds),
  Buffer: ([base64]: [string]) => Buffer.from(base64, 'base64'),
  Function: () => undefined,
  Instance: (fields: object) => fields,
  Entries: Object.fromEntries,
};

const fromViewInfo: typeof defaultParseOperations.fromViewInfo = (...info) => {
  const view = defaultParseOperations.fromViewInfo(...info);
  return types.isUint8Array(view) ? Buffer.from(view) : view;
};

/** Encodes a value as text that PostgreSQL accepts. Dates, bigints, maps, sets and bytes come back as they were. */
export function encode(value: unknown, what: string, reducers: Reducers = strict): string {
  try {
    return stringify(value, reducers);
  } catch (error) {
    if (!(error instanceof DevalueError)) throw error;
    throw new UsageError(`${what} must be plain data, to be stored. ${error.message} at value${error.path}.`);
  }
}

const MAX_INPUT_LENGTH = 16_000_000;
/** A far deeper value could be stored, and would then overflow the stack when it is read back. */
const MAX_INPUT_DEPTH = 1_000;

/** Encodes a run's input or a signal's value, within limits on size and depth. */
export function encodeInput(value: unknown, what: string): string {
  if (isDeeperThan(value, MAX_INPUT_DEPTH))
    throw new UsageError(`${what} is nested more than ${MAX_INPUT_DEPTH} deep.`);
  const text = encode(value, what);
  if (text.length <= MAX_INPUT_LENGTH) return text;
  throw new UsageError(`${what} is over ${MAX_INPUT_LENGTH / 1e6} MB. Store it in a table, and pass its id.`);
}

/**
 * Encodes a schema's output with what a later check needs: the time of this check, and perhaps the encoded value that
 * the output was made from. `decode` gives the output.
 */
export function encodeChecked(parts: CheckedParts, what: string): string {
  const root = {};
  return encode(root, what, { Checked: (value) => value === root && parts, ...strict });
}

/** Decodes the value to give a schema again. `checkedAt` is undefined if the value was stored without a schema. */
export function decodeChecked(text: string): { given: unknown; checkedAt?: number } {
  if (!text.startsWith('[["Checked",')) return { given: decode(text) };
  const whole = { ...revivers, Checked: (parts: CheckedParts) => parts };
  const [output, checkedAt, given] = parse(text, whole, { operations: { fromViewInfo } }) as CheckedParts;
  return { given: given === undefined ? output : decode(given), checkedAt };
}

/**
 * Encodes a webhook's event, which may be large. JSON is used where it is exact, because devalue keeps a table of
 * every value.
 */
export function encodeEvent(stored: Record<string, unknown>, what: string): string {
  return isExactJson(stored) ? stringifyJson(stored) : encode(stored, what);
}

/** Encodes what a transaction step returns. Its rows come back as copies that can't be changed. */
export function encodeResult(value: unknown, what: string): string {
  return encode(value, what, { ...withRows, ...strict });
}

/** Like `encodeResult`, but refuses nothing, for a function that was not written with storage in mind. */
export function encodeResultLoosely(value: unknown): string {
  return stringify(value, { ...withRows, ...loose, Buffer: strict.Buffer });
}

export function isStorable(value: unknown): boolean {
  try {
    return Boolean(stringify(value, strict));
  } catch {
    return false;
  }
}

/** Encodes a value that was not written with storage in mind. An instance of a class keeps only its fields. */
export function encodeLoosely(value: unknown): string {
  return stringify(value, loose);
}

/** Decodes the text of any encoder here. Every Uint8Array comes back as a Buffer. */
export function decode<T>(text: string, using: typeof revivers = revivers): T {
  // Only `encodeEvent`'s JSON begins with a brace. devalue's output never does.
  if (text.startsWith('{')) return parseJson(text) as T;
  return parse(text, using, { operations: { fromViewInfo } }) as T;
}

const withPlainRows = { ...revivers, Row: (fields: object) => fields };

/** Like `decode`, but rows come back as plain objects that may be changed. */
export function decodeChangeable<T>(text: string): T {
  return decode(text, withPlainRows);
}

/** Makes any text fit for a text column, which can't hold NUL or a lone surrogate. */
export function storableText(text: string, maxLength: number): string {
  return text.slice(0, maxLength).toWellFormed().replaceAll('\0', '\uFFFD');
}
