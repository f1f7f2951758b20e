import { UsageError } from '../../core/usage-error.ts';
import { tokensOf } from './sql-tokens.ts';

/** What a statement does to its transaction. A savepoint's `name` is spelled as PostgreSQL compares it. */
export type TransactionCommand =
  | { readonly kind: 'begin'; readonly isSerializable: boolean }
  | { readonly kind: 'commit' | 'rollback' | 'unsupported' }
  | { readonly kind: 'savepoint' | 'release' | 'rollbackTo'; readonly name: string };

/** In PostgreSQL's grammar, every statement that controls a transaction begins with one of these, and no other does. */
const CONTROLS = /^(abort|begin|commit|end|release|rollback|savepoint|start|prepare transaction)( |$)/;

const NAME = '("(?:[^"]|"")+"|[a-z_\\u0080-\\uffff][\\w$\\u0080-\\uffff]*)';
const BEGIN =
  /^(?:begin(?: work| transaction)?|start transaction)((?:(?: ,)? (?:isolation level (?:read committed|read uncommitted|repeatable read|serializable)|read write))*)$/;
const END = /^(commit|end|rollback|abort)(?: work| transaction)?$/;
const NAMED = {
  savepoint: new RegExp(`^savepoint ${NAME}$`),
  release: new RegExp(`^release (?:savepoint )?${NAME}$`),
  rollbackTo: new RegExp(`^rollback (?:work |transaction )?to (?:savepoint )?${NAME}$`),
};

/** No supported command has this many tokens. */
const MAX_TOKENS = 16;

/**
 * Reads the command of a text that is sent as one statement, so that PostgreSQL refuses a second. It returns undefined if
 * the statement can't begin or end a transaction. A procedure's COMMIT needs no check, as PostgreSQL refuses it in ours.
 */
export function transactionCommandOf(sql: string): TransactionCommand | undefined {
  if (!CONTROLS.test(leadingTokens(sql, 2).join(' '))) return undefined;
  const text = leadingTokens(sql, MAX_TOKENS).join(' ').replace(/ ;$/, '');
  const modes = BEGIN.exec(text)?.[1];
  if (modes !== undefined) return { kind: 'begin', isSerializable: /repeatable|serializable/.test(modes) };
  const end = END.exec(text)?.[1];
  if (end) return { kind: end === 'commit' || end === 'end' ? 'commit' : 'rollback' };
  for (const kind of ['savepoint', 'release', 'rollbackTo'] as const) {
    const name = NAMED[kind].exec(text)?.[1];
    if (name) return { kind, name: name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name };
  }
  return { kind: 'unsupported' };
}

export class EndsTransaction extends UsageError {
  constructor() {
    super(
      "SQL can't commit or roll back the transaction of a unit of work, or of a tenant's query. That commits at its end, and rolls back on an error. To undo only a part, use a savepoint.",
    );
  }
}

const ENDS =
  /^(?:(?:abort|commit|end|rollback)(?: |$)(?!(?:work |transaction )?to )|prepare transaction (?!as |\())/;
const ROUTINE = /^create (?:or replace )?(?:function|procedure) /;

/** Whether any of the text's statements would end the transaction that it runs in. A savepoint's commands don't. */
export function endsTransaction(sql: string): boolean {
  if (!/\b(?:abort|commit|end|rollback|prepare)\b/i.test(sql)) return false;
  let start: string[] = [];
  let previous = '';
  // The body of a routine, from BEGIN ATOMIC to END, has semicolons of its own.
  let isInBody = false;
  for (const token of tokensOf(`${sql}\n;`)) {
    if (isInBody) isInBody = token !== 'end' || (previous !== ';' && previous !== 'atomic');
    else if (token === ';') {
      if (ENDS.test(start.join(' '))) return true;
      start = [];
    } else {
      if (start.length < 5) start.push(token);
      isInBody = previous === 'begin' && token === 'atomic' && ROUTINE.test(start.join(' '));
    }
    previous = token;
  }
  return false;
}

/** Empty statements may come first. */
function leadingTokens(sql: string, count: number): string[] {
  const tokens: string[] = [];
  for (const token of tokensOf(sql)) {
    if (token === ';' && (tokens.at(-1) ?? ';') === ';') continue;
    if (tokens.push(token) === count) break;
  }
  return tokens;
}
