import { pack } from '@mcp-resources/protocol/wire';
import { afterLines, countLineEnds, fieldsOf, fingerprint, textOf } from '../text.ts';
import { ToolError } from '../tool.ts';
import type { Contents, Part, Place } from '../view.ts';
import { forModel } from './media.ts';

/** What is left of one part of a read, from the place at which the model's reading starts. */
export interface Piece {
  /** What counts toward the budget. */
  readonly text: string;
  /** Only text can be cut. */
  readonly isText: boolean;
  readonly misfit: string | undefined;
  /** Its contents, with so many of its characters. */
  cut(length: number): Contents;
  /** The cursor that goes on after so many of its characters, in this line. */
  cursor(length: number, line: number | undefined): string;
}

/** A resource from some place on. */
export interface Reading {
  readonly pieces: AsyncIterable<Piece>;
  /** The number of the first line, unless it was found from the end of a large text. */
  readonly line: number | undefined;
  /** How large all of it is, in words. */
  extent(): string;
}

interface Position {
  readonly part: number;
  readonly offset: number;
}

type Load = (place: Place) => Promise<Part>;

type Cursor = [
  format: 1,
  section: number,
  part: number,
  offset: number,
  line: number,
  check: number,
];

const CURSOR_FORMAT = 1;
/** A cursor notices a change in so many characters before its place. A log that only grows has none. */
const CHECKED_CHARS = 100;

/** A reading from a line of the `given` part, which holds it. */
export function readFromLine(
  uri: string,
  startLine: number,
  given: Part,
  load: Load,
  maxChars: number,
): Reading {
  const { contents, section } = given;
  const linesBefore = section ? section.linesBefore : 0;
  const wanted =
    section?.skip ??
    (startLine > 0 ? startLine - 1 : Math.max(countLines(contents) + startLine, 0));

  let part = 0;
  let offset = 0;
  for (let skip = wanted; skip > 0; part++) {
    const text = textOf(contents[part]);
    offset = afterLines(text, skip);
    skip -= countLineEnds(text.slice(0, offset));
    if (skip === 0 || part >= contents.length - 1) break;
  }
  const isAtEnd = part >= contents.length - 1 && offset === textOf(contents[part]).length;
  if (startLine > 1 && isAtEnd && (section?.isLast ?? true)) {
    const lines = (linesBefore ?? 0) + countLines(contents);
    throw new ToolError(`startLine is ${startLine}, but ${uri} has ${lines} lines of text.`);
  }
  return {
    pieces: piecesFrom(uri, given, { part, offset }, load, maxChars),
    line: linesBefore === undefined ? undefined : linesBefore + wanted + 1,
    extent: () => extentOf(given),
  };
}

export async function readFromCursor(
  uri: string,
  cursor: string,
  load: Load,
  maxChars: number,
): Promise<Reading> {
  const fields = fieldsOf(cursor);
  const isSound = fields.every((field) => Number.isSafeInteger(field) && (field as number) >= 0);
  if (!isSound || fields.length !== 6 || fields[0] !== CURSOR_FORMAT) {
    throw new ToolError('Invalid cursor. Pass it unchanged, or use startLine instead.');
  }
  let [, index, part, offset, line, check] = fields as Cursor;
  let given = await load({ index });
  let text = textOf(given.contents[part]);
  // What was the end of a text that has grown may now lie in a later section.
  while (text !== '' && offset > text.length && given.section?.isLast === false) {
    offset -= text.length;
    given = await load({ index: ++index });
    text = textOf(given.contents[part]);
  }
  const isThere =
    (given.section?.index ?? 0) === index && part < given.contents.length && offset <= text.length;
  if (!isThere || check !== checkOf(uri, text, offset)) {
    throw new ToolError(
      `The cursor does not fit ${uri}: that has changed, or the cursor is another's. Read again with startLine${line ? ` ${line}` : ''} instead.`,
    );
  }
  return {
    pieces: piecesFrom(uri, given, { part, offset }, load, maxChars),
    line: line || undefined,
    extent: () => extentOf(given),
  };
}

async function* piecesFrom(
  uri: string,
  first: Part,
  position: Position,
  load: Load,
  maxChars: number,
): AsyncGenerator<Piece> {
  for (let given = first, { part, offset } = position; ; part = 0) {
    for (; part < given.contents.length; part++, offset = 0) {
      const piece = toPiece(uri, given, { part, offset }, maxChars);
      if (!piece.isText || piece.text !== '') yield piece;
    }
    if (!given.section || given.section.isLast) return;
    given = await load({ index: given.section.index + 1 });
  }
}

function toPiece(uri: string, given: Part, { part, offset }: Position, maxChars: number): Piece {
  const resource = given.contents[part] as Contents;
  const cursor = (length: number, line = 0) => {
    const check = checkOf(uri, textOf(resource), offset + length);
    return pack([CURSOR_FORMAT, given.section?.index ?? 0, part, offset + length, line, check]);
  };
  const { misfit } = given;
  if (!('text' in resource)) {
    const shown = forModel(resource, given.size);
    return { text: textOf(shown), isText: false, misfit, cut: () => shown, cursor };
  }
  // One character more than fits shows that there is more.
  const text = resource.text.slice(offset, offset + maxChars + 1);
  const cut = (length: number) => ({ ...resource, text: text.slice(0, length) });
  return { text, isText: true, misfit, cut, cursor };
}

function checkOf(uri: string, text: string, offset: number): number {
  return fingerprint(uri + text.slice(Math.max(offset - CHECKED_CHARS, 0), offset));
}

function countLines(contents: readonly Contents[]): number {
  const text = contents.map(textOf).join('');
  return countLineEnds(text) + (text === '' || text.endsWith('\n') ? 0 : 1);
}

function extentOf({ contents, section, size }: Part): string {
  if (section) return `${size} bytes`;
  const lines = countLines(contents);
  return lines === 1
    ? `one line of ${contents.map(textOf).join('').length} characters`
    : `${lines} lines`;
}
