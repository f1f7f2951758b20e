const SPACE = /[ \t\n\r\f\v]+|--[^\n\r]*/;
const QUOTED_NAME = /"[^"]*(?:""[^"]*)*"/;
/** After a line break, a further pair of quotes continues an E'…' string, with its backslash escapes. */
const ESCAPE_STRING =
  /[eE]'[^'\\]*(?:(?:\\[^]|''|'[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*')[^'\\]*)*'?/;
const STRING = /'[^']*'?/;
const DOLLAR_QUOTE = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/;
const WORD = /[\w$\u0080-\uffff]+/;

const TOKEN = new RegExp(
  `${SPACE.source}|(/\\*)|(${QUOTED_NAME.source})|(${ESCAPE_STRING.source}|${STRING.source})|(${DOLLAR_QUOTE.source})|(${WORD.source}|[^])`,
  'y',
);
const COMMENT_MARK = /\/\*|\*\//g;

/**
 * Follows PostgreSQL's lexer, with `standard_conforming_strings` on: comments nest, and only ASCII letters are folded.
 * Each string is given as a lone quote.
 */
export function* tokensOf(sql: string): Generator<string> {
  for (let at = 0; at < sql.length;) {
    TOKEN.lastIndex = at;
    const [, comment, name, string, dollars, other] = TOKEN.exec(sql)!;
    at = TOKEN.lastIndex;
    if (comment) at = endOfComment(sql, at);
    if (dollars) {
      const closing = sql.indexOf(dollars, at);
      at = closing < 0 ? sql.length : closing + dollars.length;
    }
    if (string ?? dollars) yield "'";
    else if (name) yield name;
    else if (other) yield other.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  }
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
