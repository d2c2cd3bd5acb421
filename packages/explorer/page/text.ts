import { make } from './dom.ts';
import { colour } from './json.ts';

/** Up to 200 whole lines, or else as much of a long one as is quick to lay out. */
const BLOCK = /(?:[^\n]{0,2000}(?:\n|$)){1,200}|[^\n]{1,20000}\n?/gu;

/** Text in blocks, of which the browser lays out only those in view. Its search finds them all. */
const blocksOf = (text: string) =>
  (text.match(BLOCK) ?? []).filter(Boolean).map((block) => make('div', {}, block));

export const plainText = (text: string) => make('pre', {}, ...blocksOf(text));

/** Text with one line marked, counting from 1. */
export function markedText(text: string, line: number): HTMLElement {
  const lines = text.split(/(?<=\n)/);
  const part = (start: number, end?: number) => blocksOf(lines.slice(start, end).join(''));
  const mark = make('mark', {}, ...part(line - 1, line));
  // The lines just above are laid out at once, or the mark would move when they were.
  const near = Math.max(0, line - 100);
  const above = make('section', {}, ...part(near, line - 1));
  return make('pre', {}, ...part(0, near), above, mark, ...part(line));
}

/** Indented JSON, whose blocks get their colours as they come into view. */
export function jsonText(text: string): HTMLElement {
  const blocks = blocksOf(text);
  for (const [index, block] of blocks.entries()) {
    const paint = () => block.replaceChildren(...colour(block.textContent ?? ''));
    if (index === 0) paint();
    else {
      block.addEventListener('contentvisibilityautostatechange', (event) => {
        const { skipped } = event as ContentVisibilityAutoStateChangeEvent;
        if (!skipped && block.childElementCount === 0) paint();
      });
    }
  }
  return make('pre', {}, ...blocks);
}
