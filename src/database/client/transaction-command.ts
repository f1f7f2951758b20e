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

const TOKEN = /[ \t\n\r\f\v]+|--[^\n\r]*|(\/\*)|("[^"]*(?:""[^"]*)*")|([\w$\u0080-\uffff]+|[^])/y;
const COMMENT_MARK = /\/\*|\*\//g;

/** Follows PostgreSQL's lexer: comments nest, only ASCII letters are folded, and empty statements may come first. */
function leadingTokens(sql: string, count: number): string[] {
  const tokens: string[] = [];
  for (let at = 0; at < sql.length && tokens.length < count;) {
    TOKEN.lastIndex = at;
    const [, comment, quoted, other] = TOKEN.exec(sql)!;
    at = comment ? endOfComment(sql, TOKEN.lastIndex) : TOKEN.lastIndex;
    const token = quoted ?? other?.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
    if (token && !(token === ';' && (tokens.at(-1) ?? ';') === ';')) tokens.push(token);
  }
  return tokens;
}

function endOfComment(sql: string, from: number): number {
  COMMENT_MARK.lastIndex = from;
  for (let depth = 1; depth > 0;) {
    const mark = COMMENT_MARK.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return COMMENT_MARK.lastIndex;
}
