import type { ScanToken } from 'libpg-query';

export type Parser = typeof import('libpg-query');

interface Token extends ScanToken {
  /** In lower case. Quotes are kept, so only a keyword or a bare name can equal a word. */
  readonly word: string;
  /** How many brackets enclose it. */
  readonly depth: number;
}

/** A query's text, for what the tree does not keep: brackets and spellings. */
export class Text {
  readonly sql: string;
  readonly #parser: Parser;
  #tokens: Token[] | undefined;

  constructor(sql: string, parser: Parser) {
    this.sql = sql;
    this.#parser = parser;
  }

  get tokens(): readonly Token[] {
    let depth = 0;
    this.#tokens ??= this.#parser
      .scanSync(this.sql)
      .tokens.filter(({ tokenName }) => !tokenName.endsWith('_COMMENT'))
      .map((token) => {
        if (token.text === ')') depth--;
        const word = token.text.toLowerCase();
        return { ...token, word, depth: token.text === '(' ? depth++ : depth };
      });
    return this.#tokens;
  }

  /** The parser counts bytes. */
  slice(start: number, end?: number): string {
    return Buffer.from(this.sql).toString('utf8', start, end);
  }
}
