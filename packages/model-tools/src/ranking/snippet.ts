import { characterStart, clip } from '../text.ts';
import type { Bm25 } from './bm25.ts';
import { isRule } from './headings.ts';
import type { Passage } from './passages.ts';

const LONGEST_HEADING = 70;
/** Snippets may start this far apart within a long line. */
const STEP = 80;

const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim();

/** A passage's heading, and the stretch of its text with the most of the query, in `length` characters. */
export function snippetOf(
  { line, lines, headings }: Passage,
  bm25: Bm25,
  length: number,
): { line: number; text: string } {
  const heading = clip(squeeze(headings.at(-1) ?? ''), Math.min(LONGEST_HEADING, length >> 1));
  const lead = heading && `${heading} — `;
  const room = length - lead.length;
  const squeezed = lines.map((own) => (isRule(own) ? '' : squeeze(own)));
  const whole = squeezed.filter(Boolean).join(' ');
  if (whole === '') return { line, text: heading };

  const isNamed = bm25.ofSnippet(heading) > 0;
  let best = { score: -1, line, text: '' };
  let offset = 0;
  for (const [index, own] of squeezed.entries()) {
    for (let at = 0; at < own.length; at = nextStart(own, at)) {
      const text = clip(
        `${at > 0 ? '…' : ''}${whole.slice(offset + at, offset + at + room + 1)}`,
        room,
      );
      // Of stretches with the same terms, one that starts with them leaves room for what follows.
      // So does the first, where the heading has them: a section tends to open with what matters most.
      const start = offset + at === 0 && isNamed ? lead + text : own.slice(at, at + STEP);
      const score = bm25.ofSnippet(lead + text) + bm25.ofSnippet(start) / 100;
      if (score > best.score) best = { score, line: line + index, text };
    }
    // Any later stretch would only be a part of this one.
    if (isNamed && own !== '' && whole.length - offset <= room) break;
    if (own !== '') offset += own.length + 1;
  }
  return { line: best.line, text: lead + best.text };
}

function nextStart(text: string, at: number): number {
  const space = text.indexOf(' ', at + STEP);
  if (text.length - at < 2 * STEP) return text.length;
  return space >= 0 && space < at + 1.5 * STEP ? space + 1 : characterStart(text, at + STEP);
}
