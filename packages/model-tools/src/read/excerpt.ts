import { afterLines, characterStart, countLineEnds, fitting, notice } from '../text.ts';
import { ToolError } from '../tool.ts';
import type { Contents, Shown } from '../view.ts';
import type { Piece, Reading } from './pieces.ts';

/** The most that a notice takes beside the URI: its words, and a cursor. */
const NOTICE_CHARS = 320;

export interface Excerpt extends Shown {
  /** What is to be said after the contents, such as how to go on. */
  readonly words: string;
}

/** So many lines of a reading, or all, as far as they fit. */
export async function excerpt(
  uri: string,
  reading: Reading,
  lines: number | undefined,
  maxChars: number,
): Promise<Excerpt> {
  const pieces: Piece[] = [];
  let text = '';
  let end = 0;
  for await (const piece of reading.pieces) {
    pieces.push(piece);
    text += piece.text;
    end = lines === undefined ? text.length : afterLines(text, lines);
    if (end < text.length || end > maxChars) break;
  }
  if (pieces.length === 0) return { shown: [], words: `The text of ${uri} is empty.` };

  const misfit = pieces.find((piece) => piece.misfit)?.misfit;
  const note = misfit
    ? `Bytes that are not ${misfit} are shown as \uFFFD. The server's encoding option (--encoding) names another encoding. `
    : '';
  const budget = maxChars - note.length;
  if (end === text.length && fitting(text, budget) === end) {
    return { shown: pieces.map((piece) => piece.cut(piece.text.length)), words: note.trimEnd() };
  }

  const left = budget - NOTICE_CHARS - JSON.stringify(uri).length;
  if (left < maxChars / 4) {
    throw new ToolError(`This URI is too long to read in parts of ${maxChars} characters.`);
  }
  const most = fitting(text, left);
  const { shown, taken, next, offset } = take(pieces, end > most ? placeToCut(text, most) : end);
  const whole = countLineEnds(taken);
  const { line } = reading;
  const cursor = next.cursor(offset, line && line + whole);
  // Lines that did not fit are still owed. After them, as many again are the likeliest wish.
  const owed = lines && (whole < lines ? lines - whole : lines);
  const words = `${note}${describe(taken, whole, line)} In all it has ${reading.extent()}.`;
  return { shown, words: notice(words, 'read_resource', { uri, lines: owed, cursor }) };
}

/** Between lines, unless that would waste most of the budget. */
function placeToCut(text: string, most: number): number {
  const lineStart = text.lastIndexOf('\n', most - 1) + 1;
  return lineStart > most / 2 ? lineStart : characterStart(text, most);
}

/** The contents for the first `length` characters, which are fewer than all, and the place after them. */
function take(pieces: readonly Piece[], length: number) {
  const shown: Contents[] = [];
  let taken = '';
  for (let index = 0; ; index++) {
    const piece = pieces[index] as Piece;
    const left = length - taken.length;
    const isLast = piece.text.length > left;
    const count = isLast && !piece.isText ? 0 : Math.min(left, piece.text.length);
    if (count > 0 || !isLast) shown.push(piece.cut(count));
    taken += piece.text.slice(0, count);
    if (isLast) return { shown, taken, next: piece, offset: count };
  }
}

function describe(shown: string, whole: number, first: number | undefined): string {
  const isMidLine = !shown.endsWith('\n');
  const count = whole + (isMidLine ? 1 : 0);
  const which =
    first === undefined
      ? `${count} lines`
      : count === 1
        ? `line ${first}`
        : `lines ${first} to ${first + count - 1}`;
  return `Showed ${which}${isMidLine ? ', cut in mid-line' : ''}.`;
}
