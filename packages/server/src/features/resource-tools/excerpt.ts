import type { ContentBlock } from '@mcp-resources/protocol';
import { invalidParams } from '../../base/errors.ts';
import type { Piece, Reading } from './pieces.ts';
import { afterLines, characterStart, countLineEnds, notice } from './text.ts';

/** The most that a notice takes beside the URI: its words, and a cursor. */
const NOTICE_CHARS = 320;

/** So many lines of a reading, or all, as far as they fit. If there is more, a last block says how to go on. */
export async function excerpt(
  uri: string,
  reading: Reading,
  lines: number | undefined,
  maxChars: number,
): Promise<ContentBlock[]> {
  const pieces: Piece[] = [];
  let text = '';
  let end = 0;
  for await (const piece of reading.pieces) {
    pieces.push(piece);
    text += piece.text;
    end = lines === undefined ? text.length : afterLines(text, lines);
    if (end < text.length || end > maxChars) break;
  }
  if (pieces.length === 0) return [{ type: 'text', text: `The text of ${uri} is empty.` }];
  if (end === text.length && end <= maxChars) {
    return pieces.map((piece) => piece.block(piece.text.length));
  }

  const room = maxChars - NOTICE_CHARS - JSON.stringify(uri).length;
  if (room < maxChars / 3) {
    throw invalidParams(`This URI is too long to read in parts of ${maxChars} characters.`);
  }
  const { blocks, shown, next, offset } = take(pieces, end > room ? placeToCut(text, room) : end);
  const whole = countLineEnds(shown);
  const { line } = reading;
  const cursor = next.cursor(offset, line && line + whole);
  // Lines that did not fit are still owed. After them, as many again are the likeliest wish.
  const owed = lines && (whole < lines ? lines - whole : lines);
  const words = `${describe(shown, whole, line)} In all it has ${reading.extent()}.`;
  return [
    ...blocks,
    { type: 'text', text: notice(words, 'read_resource', { uri, lines: owed, cursor }) },
  ];
}

/** Between lines, unless that would waste most of the room. */
function placeToCut(text: string, room: number): number {
  const lineStart = text.lastIndexOf('\n', room - 1) + 1;
  return lineStart > room / 2 ? lineStart : characterStart(text, room);
}

/** The blocks for the first `length` characters, which are fewer than all, and the place after them. */
function take(pieces: readonly Piece[], length: number) {
  const blocks: ContentBlock[] = [];
  let shown = '';
  for (let index = 0; ; index++) {
    const piece = pieces[index] as Piece;
    const left = length - shown.length;
    const isLast = piece.text.length > left;
    const taken = isLast && !piece.isText ? 0 : Math.min(left, piece.text.length);
    if (taken > 0 || !isLast) blocks.push(piece.block(taken));
    shown += piece.text.slice(0, taken);
    if (isLast) return { blocks, shown, next: piece, offset: taken };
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
