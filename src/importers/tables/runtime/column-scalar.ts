import type { GraphQLScalarType } from 'graphql';
import { graphql } from '../../../core/values/load-graphql.ts';
import { addMicroseconds, withMicroseconds } from '../../../core/values/exact-date.ts';
import { literalValue } from '../../../core/values/literal-value.ts';
import { isCalendarDay, UUID } from '../../../database/mapping/column-text.ts';
import { LAST_TIME } from '../../../database/orm/exact-values.ts';

interface Form {
  readonly demand: string;
  /** Parses the text. Returns undefined if it is not what `demand` describes. */
  read(text: string): unknown;
  write(value: never): unknown;
  /** If set, a JSON number is accepted too, provided that it has lost no digits. */
  readonly isNumeric?: true;
}

const INFINITY = /^-?infinity$/;
const TIME = /^((?:\d{4}|[+-]\d{6})-\d\d-\d\d)T(\d\d:\d\d(?::\d\d)?)(?:\.(\d{1,6}))?(Z|[+-]\d\d:\d\d)$/;

const matching = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text : undefined);

const FORMS = {
  BigInt: {
    demand: 'a whole number, given as a string of digits when it is beyond 2^53',
    read: (text) => (/^-?\d{1,30}$/.test(text) ? String(BigInt(text)) : undefined),
    write: String,
    isNumeric: true,
  },
  Decimal: {
    demand: 'a number, given as a string such as "4.99" unless it is whole',
    read: matching(/^(-?\d+(\.\d+)?(e[+-]?\d{1,5})?|NaN|-?Infinity)$/i),
    write: String,
    isNumeric: true,
  },
  UUID: {
    demand: 'a UUID, with its hyphens',
    read: (text) => matching(UUID)(text)?.toLowerCase(),
    write: String,
  },
  Date: {
    demand: 'a day, such as "2027-01-31"',
    read: (text) =>
      isCalendarDay(text) ||
      INFINITY.test(text) ||
      /^(0\d{3}|\d{5,7}|\d{4}(?=.* BC))-\d\d-\d\d( BC)?$/.test(text)
        ? text
        : undefined,
    write: String,
  },
  DateTime: {
    demand: 'a time with its zone, such as "2027-01-31T09:30:00Z"',
    read: readTime,
    write: writeTime,
  },
  Bytes: {
    demand: 'bytes in Base64',
    read: (text) =>
      /^[A-Za-z\d+/]*={0,2}$/.test(text) && text.length % 4 === 0 ? Buffer.from(text, 'base64') : undefined,
    write: (bytes: Buffer) => Buffer.from(bytes).toString('base64'),
  },
} satisfies Record<string, Form>;

export type ScalarKind = keyof typeof FORMS | 'Double' | 'JSON';

/** The TypeScript type that a resolver receives for each scalar. */
export const ARGUMENT_TYPES: Readonly<Record<Exclude<ScalarKind, 'JSON'>, string>> = {
  Double: 'number',
  BigInt: 'string',
  Decimal: 'string',
  UUID: 'string',
  Date: 'string',
  DateTime: 'Date',
  Bytes: 'Buffer',
};

/** A scalar that carries a column's values with nothing rounded. */
export function columnScalar(kind: ScalarKind, name: string = kind): GraphQLScalarType {
  const { Kind } = graphql();
  if (kind === 'JSON')
    return new (graphql().GraphQLScalarType)({
      name,
      parseValue: finiteJson,
      parseLiteral: (node, variables) => finiteJson(literalValue(node, variables)),
    });
  if (kind === 'Double') return doubleScalar(name);
  const form: Form = FORMS[kind];
  const parseValue = (value: unknown): unknown => {
    const isExact = form.isNumeric && (typeof value === 'bigint' || Number.isSafeInteger(value));
    const read = typeof value === 'string' || isExact ? form.read(String(value)) : undefined;
    if (read === undefined) throw new (graphql().GraphQLError)(`${name} must be ${form.demand}.`);
    return read;
  };
  return new (graphql().GraphQLScalarType)({
    name,
    serialize: (value) => form.write(value as never),
    parseValue,
    // A number literal is read from its text, which still has all its digits.
    parseLiteral: (node) =>
      parseValue(
        node.kind === Kind.STRING || (form.isNumeric && (node.kind === Kind.INT || node.kind === Kind.FLOAT))
          ? node.value
          : undefined,
      ),
  });
}

/** A float column may hold three values that neither GraphQL's Float nor JSON has, so those are strings. */
function doubleScalar(name: string): GraphQLScalarType {
  const parseValue = (value: unknown): number =>
    ['NaN', 'Infinity', '-Infinity'].includes(value as string)
      ? Number(value)
      : graphql().GraphQLFloat.parseValue(typeof value === 'bigint' ? Number(value) : value);
  return new (graphql().GraphQLScalarType)({
    name,
    serialize: (value) => (Number.isFinite(Number(value)) ? Number(value) : String(value)),
    parseValue,
    parseLiteral: (node) => parseValue(literalValue(node)),
  });
}

function readTime(text: string): Date | undefined {
  if (INFINITY.test(text)) return new Date(text.startsWith('-') ? -LAST_TIME : LAST_TIME);
  const [, day, time, fraction = '', zone] = TIME.exec(text) ?? [];
  // JavaScript would take the 30th of February for a day in March.
  if (!day || !new Date(`${day}T00:00Z`).toJSON()?.startsWith(day)) return undefined;
  const microseconds = Number(fraction.padEnd(6, '0'));
  const date = new Date(Date.parse(`${day}T${time}${zone}`) + Math.floor(microseconds / 1000));
  return Number.isNaN(date.getTime()) ? undefined : withMicroseconds(date, microseconds % 1000);
}

function writeTime(date: Date): string {
  if (Math.abs(date.getTime()) === LAST_TIME) return date.getTime() > 0 ? 'infinity' : '-infinity';
  return addMicroseconds(Date.prototype.toISOString.call(date), date);
}

/** A numeral such as 1e400 is read as Infinity, which would be stored as null. */
function finiteJson(value: unknown): unknown {
  const members = [value];
  for (const member of members) {
    if (typeof member === 'number' && !Number.isFinite(member))
      throw new (graphql().GraphQLError)(
        'A number in JSON is too large. Write all its digits, or send it as a string.',
      );
    if (typeof member === 'object' && member !== null)
      for (const each of Object.values(member)) members.push(each);
  }
  return value;
}
