import { GraphQLError, Lexer, parse, Source, TokenKind } from 'graphql';
import { LRUCache } from 'lru-cache';
import { checkDocumentShape } from './document-shape.ts';
import { bracketDepth, type Limits, pastLimit } from './limits.ts';
import { refuseConditionalSubscription } from './subscription-root.ts';

const REMEMBERED_BYTES = 4 * 2 ** 20;

/** Checks a document's size before Apollo Server parses and validates it, because no hook could stop those in time. */
export class QueryGate {
  readonly #limits: Limits;
  readonly #passed = new LRUCache<string, true>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: (_, query) => query.length + 200,
  });

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  check(query: string): void {
    if (this.#passed.get(query)) return;
    try {
      checkTokens(query, this.#limits);
      const document = parse(query);
      checkDocumentShape(document, this.#limits);
      refuseConditionalSubscription(document);
    } catch (error) {
      // A syntax error is Apollo Server's to report, so that plugins hear of it.
      if (!(error instanceof GraphQLError)) throw error;
    }
    this.#passed.set(query, true);
  }
}

/** The parser is recursive, so nesting is counted without it. */
function checkTokens(query: string, limits: Limits): void {
  // Counting lines limits comments, which the lexer keeps but doesn't count, and the cost of locating each error.
  if (query.split(/\r\n|\r|\n/, limits.tokens + 1).length > limits.tokens) {
    throw pastLimit('tokens', `The document has more than ${limits.tokens} lines`);
  }
  const lexer = new Lexer(new Source(query));
  for (let tokens = 1, depth = 0; lexer.advance().kind !== TokenKind.EOF; tokens++) {
    const { kind } = lexer.token;
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth++;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth--;
    if (depth > bracketDepth(limits)) {
      throw pastLimit('depth', `The document nests brackets more than ${bracketDepth(limits)} deep`);
    }
    if (tokens > limits.tokens)
      throw pastLimit('tokens', `The document has more than ${limits.tokens} tokens`);
  }
}
