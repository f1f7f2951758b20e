import { types } from 'node:util';
import { decode } from '../storage/stored-value.ts';

const HIDDEN = '[hidden]';
const MAX_DEPTH = 10;
const MAX_ITEMS = 100;
const MAX_TEXT_LENGTH = 2_000;

/** Matches the names of secret fields, once they are in lower case with `_` between their words. */
const SECRET_NAME =
  /pass_?(word|wd|phrase|code)|secret|token|credential|authorization|cookie|signature|(api|private|access|signing)_?key|(card|account)_?(number|no$)|(^|_)(pwd|pass|pin|otp|cvc|cvv|pan|ssn|iban|jwt)\d?($|_)/;

/** These match tokens, keys, and the password and secret parameters of a URL. */
const SECRET_TEXTS = [
  /(?<=\b(?:bearer|basic) )[\w.~+/=-]{16,}|\beyJ[\w-]+\.[\w.-]+/gi,
  /\b(?:[sr]k_(?:live|test)|whsec)_\w+|\b\w+_secret_\w+|-----BEGIN [A-Z ]*PRIVATE KEY.*/gs,
  /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)|(?<=[?&#][\w-]{0,40}(?:token|secret|password|key|signature|sig|code)=)[^\s&]+/gi,
];

/** What `storedUpTo` selects: a stored value's text, or its size. */
export type StoredOrSize = string | number | null;

/** Decodes a stored value for an operator, as `displayValue` does. */
export function displayStoredValue(stored: StoredOrSize, budget: number): unknown {
  if (typeof stored === 'number')
    return `[${Math.ceil(stored / 1_000).toLocaleString('en')} kB: too large to show]`;
  if (!stored) return undefined;
  try {
    return displayValue(decode(stored), budget);
  } catch {
    return '[not readable]';
  }
}

/** Converts a value to plain JSON of about `budget` characters at most, and hides whatever looks like a secret. */
export function displayValue(root: unknown, budget: number): unknown {
  let left = budget;

  function text(value: string): string {
    const room = Math.max(Math.min(left, MAX_TEXT_LENGTH), 40);
    // The margin lets the patterns recognise a secret even if the cut goes through it.
    const safe = SECRET_TEXTS.reduce(
      (rest, secret) => rest.replace(secret, HIDDEN),
      value.slice(0, room + 300),
    );
    left -= Math.min(value.length, room);
    return value.length > room ? `${safe.slice(0, room).toWellFormed()}… [${value.length} characters]` : safe;
  }

  function some<Item, Shown>(
    all: Item[],
    show: (item: Item) => Shown,
    more: (note: string) => Shown,
  ): Shown[] {
    const items: Shown[] = [];
    for (const item of all) {
      if (left <= 0 || items.length === MAX_ITEMS)
        return [...items, more(`[${all.length - items.length} more]`)];
      items.push(show(item));
    }
    return items;
  }

  function field(name: string, value: unknown, depth: number): unknown {
    const words = name.slice(0, 200).replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]+/g, '_');
    const isSecret = value != null && typeof value !== 'boolean' && SECRET_NAME.test(words.toLowerCase());
    return isSecret ? HIDDEN : visit(value, depth);
  }

  function visit(value: unknown, depth: number): unknown {
    left -= 8;
    if (typeof value === 'string') return text(value);
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
      return text(String(value));
    if (typeof value !== 'object' || value === null) return value;
    if (types.isDate(value)) return value.toJSON();
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return `[${value.byteLength} bytes]`;
    if (depth === MAX_DEPTH) return '[nested deeper]';
    if (Array.isArray(value) || types.isSet(value)) {
      const items = Array.isArray(value) ? (value as unknown[]) : [...value];
      return some(items, (item) => visit(item, depth + 1), String);
    }
    const isText = !types.isMap(value) && Object.prototype.toString.call(value) !== '[object Object]';
    if (isText) return text((value as URL).toString());
    const fields = some(
      types.isMap(value) ? [...value] : Object.entries(value),
      ([key, each]): [string, unknown] => {
        const name = typeof key === 'string' ? text(key) : JSON.stringify(visit(key, depth + 1));
        return [name, field(String(name), each, depth + 1)];
      },
      (note): [string, unknown] => ['…', note],
    );
    return Object.fromEntries(fields);
  }

  return visit(root, 0);
}
