import { inspect, types } from 'node:util';
import type { Table } from './table.ts';

/** What a caller hears. A refusal without a code may be any deliberate error. */
export type CallOutcome =
  { readonly value: string } | { readonly refused: string | undefined; readonly why: string };

/** A call's own error, or its SQL reference's. */
export class Refusal extends Error {
  readonly code: string | undefined;

  constructor(code: string | undefined, message = code) {
    super(message);
    this.code = code;
  }
}

export const THROWN = 'THROWN';

/** Equal values give equal texts, whatever their classes and the order of their keys. */
export function show(value: unknown): string {
  if (types.isDate(value)) return `Date(${new Date(value).toJSON()})`;
  if (types.isUint8Array(value)) return `Bytes(${Buffer.from(value).toString('hex')})`;
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return inspect(value, { breakLength: Infinity });
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${show(field)}`);
  return `{ ${fields.sort().join(', ')} }`;
}

/** For an entity or a snapshot. */
export function showRow({ columns }: Table, row: any) {
  return row === null ? 'null' : `{ ${columns.map(({ name }) => `${name}: ${show(row[name])}`).join(', ')} }`;
}

export const showAnswer = (answer: CallOutcome) =>
  'value' in answer ? answer.value : `refused with ${answer.refused ?? 'an error'} (${answer.why})`;

export function refusalOfEngine(error: any): CallOutcome {
  // These are accidents, and so equal no refusal of PostgreSQL's.
  if (/^(Type|Range|Reference|Syntax)Error$/.test(error.name)) return { value: `crashed: ${error.stack}` };
  // A program's own SQL keeps PostgreSQL's error.
  if (error.severity && /^2[23]/.test(error.code)) return refusalOfSql(error);
  return { refused: error.code, why: error.message };
}

export function refusalOfSql(error: any): CallOutcome {
  if (error instanceof Refusal) return { refused: error.code, why: error.message };
  const why = `${error.code} ${error.message}`;
  if (/^(22...|23502|23514)$/.test(error.code)) return { refused: 'BAD_USER_INPUT', why };
  if (error.code === '23505') return { refused: 'CONFLICT', why };
  // Other constraints, a policy, a view's check option and a trigger. Anything else is the judge's own mistake.
  if (/^(23...|42501|44000|P0001)$/.test(error.code)) return { refused: undefined, why };
  throw error;
}

export function agree(engine: CallOutcome, sql: CallOutcome, codesMatter: boolean) {
  if ('value' in engine || 'value' in sql) return showAnswer(engine) === showAnswer(sql);
  if (engine.refused === THROWN || sql.refused === THROWN) return engine.refused === sql.refused;
  return !codesMatter || sql.refused === undefined || sql.refused === engine.refused;
}
