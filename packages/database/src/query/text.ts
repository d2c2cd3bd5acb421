import type { ScanToken } from 'libpg-query';

export type Parser = typeof import('libpg-query');

interface Token extends Pick<ScanToken, 'start' | 'end' | 'text'> {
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
  #places: Map<number, number> | undefined;
  #bytes: Buffer | undefined;

  constructor(sql: string, parser: Parser) {
    this.sql = sql;
    this.#parser = parser;
  }

  get tokens(): readonly Token[] {
    let depth = 0;
    this.#tokens ??= this.#parser
      .scanSync(this.sql)
      .tokens.filter(({ tokenName }) => !tokenName.endsWith('_COMMENT'))
      .map(({ start, end, text }) => {
        if (text === ')') depth--;
        const word = text.toLowerCase();
        return { start, end, text, word, depth: text === '(' ? depth++ : depth };
      });
    return this.#tokens;
  }

  /** The index of the token at which a node stands. */
  indexAt(location: number): number {
    this.#places ??= new Map(this.tokens.map(({ start }, index) => [start, index]));
    return this.#places.get(location) ?? -1;
  }

  /** The parser counts bytes. */
  slice(start: number, end?: number): string {
    this.#bytes ??= Buffer.from(this.sql);
    return this.#bytes.toString('utf8', start, end);
  }
}
