import { find, make } from './dom.ts';
import { colour } from './json.ts';

/** Up to 200 whole lines, or else as much of a long one as is quick to lay out. */
const BLOCK = /(?:[^\n]{0,2000}(?:\n|$)){1,200}|[^\n]{1,20000}\n?/gu;

/** Text in blocks, of which the browser lays out only those in view. Its search finds them all. */
const blocksOf = (text: string) =>
  (text.match(BLOCK) ?? []).filter(Boolean).map((block) => make('div', {}, block));

export const plainText = (text: string) => make('pre', {}, ...blocksOf(text));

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

/** Draws text anew under the reader. New blocks take the old ones' heights, in place of a guess. */
export function keepingPlace(redraw: () => void): void {
  const main = find('main', HTMLElement);
  const blocks = () => [...main.querySelectorAll<HTMLElement>('#contents pre > div')];
  const heights = blocks().map((block) => block.getBoundingClientRect().height);
  const { scrollTop } = main;
  redraw();
  for (const [index, { style }] of blocks().slice(0, heights.length).entries()) {
    style.containIntrinsicHeight = `auto ${heights[index]}px`;
  }
  main.scrollTop = scrollTop;
}
