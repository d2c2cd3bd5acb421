import { pack } from '@mcp-resources/protocol/wire';
import { clip, costOf, fieldsOf, fingerprint, fitting, notice } from '../text.ts';
import { ToolError } from '../tool.ts';
import type { Answer, Search, SearchInput } from './search.ts';

/** After a hit: its stage, that one's own cursor, and how many hits were shown from there. */
export type Position = readonly [stage: string, cursor: string | null, count: number];

/** One or more lines of a result, and where the next page starts if they are its last. */
export interface Row {
  readonly uri: string;
  readonly text: string;
  readonly position: Position;
}

const CURSOR_FORMAT = 1;

export function costOfRows(rows: readonly Row[]): number {
  return rows.reduce((cost, { text }) => cost + costOf(text) + 1, -1);
}

/** Where the input's cursor says to go on. */
export async function positionOf(
  input: SearchInput,
  { view }: Search,
): Promise<Position | undefined> {
  if (!input.cursor) return undefined;
  const [format, check, stage, inner, count] = fieldsOf(
    await view.unseal(input.cursor).catch(() => ''),
  );
  const isPosition =
    typeof stage === 'string' &&
    (inner === null || typeof inner === 'string') &&
    Number.isSafeInteger(count);
  if (format !== CURSOR_FORMAT || check !== checkOf(input) || !isPosition) throw badCursor();
  return [stage, inner, count as number];
}

export function badCursor(): ToolError {
  return new ToolError(
    'Invalid cursor. Pass it unchanged with the same query, or search again without one.',
  );
}

/** What is said beside the rows of a page. */
export interface Words {
  /** In any case. */
  readonly notes: string;
  /** Of a page that shows so many rows, and has another after it. */
  cut(count: number): string;
}

/** The rows that fit, and in a last block what there is to say, and how to go on. */
export async function toPage(
  rows: readonly Row[],
  hasMore: boolean,
  { notes: allNotes, cut }: Words,
  input: SearchInput,
  { view, maxChars }: Search,
): Promise<Answer> {
  const notes = clip(allNotes, Math.floor(maxChars / 3));
  const answer = (shown: readonly Row[], text: string, last: string) => ({
    blocks: last ? [text, last] : [text],
    uris: [...new Set(shown.map(({ uri }) => uri))],
  });
  const joined = (shown: readonly Row[]) => shown.map(({ text }) => text).join('\n');
  let cost = costOfRows(rows);
  if (!hasMore && cost + costOf(notes) <= maxChars) return answer(rows, joined(rows), notes);

  for (let count = rows.length; ; count--) {
    const { text, position } = rows[count - 1] as Row;
    if (cost <= maxChars || count === 1) {
      const packed = pack([CURSOR_FORMAT, checkOf(input), ...position]);
      const cursor = position[1] === null ? packed : await view.seal(packed);
      const last = notice(`${notes} ${cut(count)}`.trim(), 'search_resources', {
        ...input,
        cursor,
      });
      const room = maxChars - costOf(last);
      const shown = rows.slice(0, count);
      if (cost <= room) return answer(shown, joined(shown), last);
      if (count === 1 && room < maxChars / 10) {
        throw new ToolError('Too many hits for so long a query. Make it shorter, or narrower.');
      }
      if (count === 1) return answer(shown, clip(text, fitting(text, room - 2)), last);
    }
    cost -= costOf(text) + 1;
  }
}

function checkOf({ query, regex = false, prefix, glob }: SearchInput): number {
  const text = query.replace(/[\r\n]+$/, '');
  return fingerprint(JSON.stringify([text, regex, prefix || '', glob || '']));
}
