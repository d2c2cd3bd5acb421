import type { Tool } from '@mcp-resources/protocol';
import { make } from './dom.ts';
import { linkTo, type Place } from './links.ts';
import type { AskingOptions } from './question.ts';
import { callTool, type Input } from './tools.ts';
import { unescaped } from './values.ts';

/** How many lines are shown above a hit, and how far "Earlier lines" goes back. */
const LINES_ABOVE = 20;
const LINES_BACK = 100;

/** A run of a resource's lines, as the read tool gives them to a model. */
export class ModelText {
  /** The line of a hit, and the text to mark in it. */
  readonly #line: number | undefined;
  readonly #match: RegExp | undefined;
  #first: number;
  /** How many of the tool's results the run takes. */
  #parts = 1;

  constructor(
    private readonly tool: Tool,
    private readonly uri: string,
    { line, from, match }: Place,
  ) {
    this.#line = Math.floor(Number(line)) >= 1 ? Math.floor(Number(line)) : undefined;
    this.#first = Math.max(
      1,
      this.#line ? this.#line - LINES_ABOVE : Math.floor(Number(from)) || 1,
    );
    this.#match = match ? new RegExp(match.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i') : undefined;
  }

  /** Reads the run afresh. Its button "More lines" lengthens it, and calls `onMore`. */
  async read(options: AskingOptions, onMore: () => void): Promise<HTMLElement> {
    const { uri } = this;
    const remarks = new Set<string>();
    let notice = '';
    let text = '';
    let next: Input | undefined = { uri, startLine: this.#first };
    for (let count = 0; next && (count < this.#parts || !this.#hasHit(text)); count++) {
      const part = await callTool(this.tool, next, options);
      const [lines = '', ...others] = part.blocks;
      for (const remark of others) remarks.add(remark);
      text += lines;
      ({ next, notice = '' } = part);
      this.#parts = Math.max(this.#parts, count + 1);
      // Long lines above the hit could take any number of parts, so they are left out.
      if (next && this.#line && this.#hitIn(text) === undefined && this.#first < this.#line) {
        this.#first = this.#line;
        return this.read(options, onMore);
      }
    }

    const earlier = linkTo({ from: `${Math.max(1, this.#first - LINES_BACK)}`, uri });
    const more = make('button', { className: 'quiet' }, 'More lines');
    more.onclick = () => {
      this.#parts++;
      onMore();
    };
    const link = (href: string, text: string) => make('a', { href }, text);
    return make(
      'figure',
      {},
      make(
        'figcaption',
        {},
        `${unescaped(uri)} · as a model reads it`,
        link(linkTo({ stored: '1', uri }), 'As it is stored'),
      ),
      ...(this.#first > 1 ? [make('p', {}, link(earlier, 'Earlier lines'))] : []),
      make(
        'pre',
        { className: 'numbered' },
        ...linesOf(text).map((line, index) => this.#draw(line, index)),
      ),
      ...Array.from(remarks, (remark) => make('p', {}, remark)),
      ...(next ? [make('p', {}, notice, more)] : []),
    );
  }

  #hitIn(text: string): string | undefined {
    return this.#line ? linesOf(text)[this.#line - this.#first] : undefined;
  }

  /** A line may be longer than one part, with the match far along it. */
  #hasHit(text: string): boolean {
    const hit = this.#hitIn(text) ?? '';
    return !this.#line || hit.endsWith('\n') || (hit !== '' && (this.#match?.test(hit) ?? true));
  }

  #draw(text: string, index: number): HTMLElement {
    const number = this.#first + index;
    const line = make(number === this.#line ? 'mark' : 'p', {}, text);
    line.dataset.line = `${number}`;
    const found = number === this.#line && this.#match?.exec(text);
    if (found) {
      const after = text.slice(found.index + found[0].length);
      line.replaceChildren(text.slice(0, found.index), make('b', {}, found[0]), after);
    }
    return line;
  }
}

const linesOf = (text: string) => (text === '' ? [] : text.split(/(?<=\n)/));
