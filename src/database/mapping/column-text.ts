import type { Platform } from '@mikro-orm/core';
import type { Column } from '../catalog/table.ts';
import { timeText } from '../orm/exact-values.ts';

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const INTEGER = /^(0|-?[1-9]\d{0,18})$/;
const INTEGER_BITS: Readonly<Record<string, number>> = { smallint: 16, integer: 32, bigint: 64 };
const DECIMAL = /^(-?)(0|[1-9]\d{0,999})(?:\.(\d{1,999}))?$/;
const UTC_TIME = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)\.(\d*?)0*Z$/;
// jsonb respells an exponent, and refuses a NUL and half of a surrogate pair.
const UNUSUAL_JSON = /\de[+-]|\\u(0000|d[89a-f])/;
// PostgreSQL's type modifier includes the four bytes of a value's header.
const HEADER = 4;

/**
 * Gives the text to send for a value, or undefined if it has no single obvious text, as with a list or an SQL fragment.
 */
export function columnText(value: unknown, platform: Platform): string | undefined {
  switch (typeof value) {
    case 'string':
      return value;
    case 'number':
      return Object.is(value, -0) ? '-0' : String(value);
    case 'bigint':
    case 'boolean':
      return String(value);
    default:
      if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : timeText(platform, value);
      return value instanceof Uint8Array ? `\\x${Buffer.from(value).toString('hex')}` : undefined;
  }
}

export function isStorableText(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

/** Tells whether an integer type can hold the text. Gives undefined if the type is not an integer type. */
export function fitsInteger(type: string, text: string): boolean | undefined {
  const bits = INTEGER_BITS[type];
  if (!bits) return undefined;
  return (
    INTEGER.test(text) && (text.length <= bits / 4 || BigInt.asIntN(bits, BigInt(text)) === BigInt(text))
  );
}

export function isCalendarDay(text: string): boolean {
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/**
 * Predicts how PostgreSQL will print `text` once the column has stored it. Gives undefined if the type may round,
 * rewrite or refuse the value, and for every type that isn't listed here.
 */
export function spelledAs({ type, modifier }: Column, text: string): string | undefined {
  switch (type) {
    case 'smallint':
    case 'integer':
    case 'bigint':
      return fitsInteger(type, text) ? text : undefined;
    case 'text':
      return text;
    case 'character varying':
      return modifier < 0 || text.length <= modifier - HEADER ? text : undefined;
    case 'boolean':
      return text === 'true' || text === 'false' ? text[0] : undefined;
    case 'uuid':
      return UUID.test(text) ? text.toLowerCase() : undefined;
    case 'date':
      return isCalendarDay(text) ? text : undefined;
    case 'double precision':
      return /^-?\d{1,15}(\.\d+)?$/.test(text) && String(Number(text)) === text ? text : undefined;
    case 'numeric':
      return decimalText(text, modifier);
    case 'timestamp with time zone':
    case 'timestamp without time zone':
      return utcText(text, modifier, type === 'timestamp with time zone' ? '+00' : '');
    case 'jsonb':
      return text.length < 100_000 && /^[[{]/.test(text) && !UNUSUAL_JSON.test(text) ? text : undefined;
    default:
      return undefined;
  }
}

function decimalText(text: string, modifier: number): string | undefined {
  const [, sign, whole, fraction = ''] = DECIMAL.exec(text) ?? [];
  if (whole === undefined || (sign && Number(text) === 0)) return undefined;
  if (modifier < 0) return text;
  const precision = (modifier - HEADER) >> 16;
  const scale = (modifier - HEADER) & 0xffff;
  if (fraction.length > scale || (whole === '0' ? 0 : whole.length) > precision - scale) return undefined;
  return scale === 0 ? text : `${sign}${whole}.${fraction.padEnd(scale, '0')}`;
}

function utcText(text: string, modifier: number, zone: string): string | undefined {
  const [, day, time, fraction = ''] = UTC_TIME.exec(text) ?? [];
  if (!day || !isCalendarDay(day) || fraction.length > (modifier < 0 ? 6 : modifier)) return undefined;
  return `${day} ${time}${fraction && `.${fraction}`}${zone}`;
}
