import { CONVERTED_TYPE, OTHER_DOCUMENT_TYPE } from '../document-types.ts';
import { textOf } from '../text.ts';
import { isNotFound } from '../tool.ts';
import type { Hit, Mark, Opened, Part } from '../view.ts';
import type { Query } from './query.ts';
import { isTurnOver, nextTurn } from './running.ts';
import type { Search } from './search.ts';

/** All of a resource's text, or one section of a large one. */
export interface Text {
  readonly lines: readonly string[];
  readonly firstLine: number;
  readonly mimeType: string | undefined;
  /** The page or sheet on which a line stands, in a converted document. */
  placeOf(line: number): string | undefined;
}

/** A hit, with its page or sheet. */
export interface PlacedHit extends Hit {
  readonly place?: string | undefined;
}

const PLACE =
  /^<!-- ((?:page|slide|cell) \d+(?:, \w+ and not read)?|sheet (.*)|pages \w+ and not read: .*) -->$/;
/** A long line is matched in slices that overlap, so that other requests get a turn between them. */
const SLICE = 16_000;
const OVERLAP = 1000;
const CUT = '\0';

/** What `look` finds in each section of a resource, as far as the caller may read it. */
export async function* lookInto<Result extends Hit>(
  uri: string,
  search: Search,
  signal: AbortSignal,
  look: (text: Text) => Promise<Result[]>,
): AsyncGenerator<Result[]> {
  let place: string | undefined;
  for (let index = 0, firstLine = 1, isLast = false; !isLast; index++) {
    signal.throwIfAborted();
    const read = await search.view.tryOpen(uri, async (opened) => {
      const part = await opened.part({ index }).catch(asUnreadable);
      const lines = linesOf(part);
      const places = takePlaces(lines, firstLine, place);
      const placeOf = (line: number) => places.findLast(([first]) => first <= line)?.[1];
      place = placeOf(Number.POSITIVE_INFINITY);
      const results = await look({
        lines,
        firstLine,
        mimeType: part.contents[0]?.mimeType,
        placeOf,
      });
      return { part, results, shown: [{ uri, text: results.map(({ text }) => text).join('\n') }] };
    });
    signal.throwIfAborted();
    if (!read) return;
    noteOmission(uri, read.part, search);
    yield read.results;
    firstLine += read.part.section?.lineEnds ?? 0;
    isLast = read.part.section?.isLast ?? true;
  }
}

/** The lines that match in a resource. */
export function scan(
  uri: string,
  query: Query,
  search: Search,
  signal: AbortSignal,
): AsyncGenerator<PlacedHit[]> {
  return lookInto(uri, search, signal, async ({ lines, firstLine, placeOf }) => {
    const hits: PlacedHit[] = [];
    for (const [index, whole] of lines.entries()) {
      for (let at = 0; at <= whole.length; at += SLICE) {
        if ((index % 64 === 0 || whole.length > OVERLAP) && isTurnOver()) await nextTurn(signal);
        const text = whole.slice(Math.max(at - OVERLAP, 0), at + SLICE + OVERLAP);
        // `^` and `$` must not take a cut for an end of the line.
        const padded = `${at > 0 ? CUT : ''}${text}${at + SLICE + OVERLAP < whole.length ? CUT : ''}`;
        if (!query.matches(padded)) continue;
        hits.push({ line: firstLine + index, text, place: placeOf(firstLine + index) });
        break;
      }
    }
    return hits;
  });
}

/** Some lines of a resource, by their numbers, which must rise. */
export async function linesAt(
  opened: Opened,
  numbers: Iterable<number>,
): Promise<Map<number, string>> {
  const found = new Map<number, string>();
  let lines: string[] = [];
  let [firstLine, isLast] = [1, false];
  let from: Mark | undefined;
  for (const line of numbers) {
    if (line >= firstLine + lines.length && !isLast) {
      const part = await opened.part({ line, from }).catch(asUnreadable);
      const { section } = part;
      [lines, from] = [linesOf(part), section];
      [firstLine, isLast] = section ? [line - section.skip, section.isLast] : [1, true];
    }
    const text = lines[line - firstLine];
    if (text !== undefined) found.set(line, text);
  }
  return found;
}

function linesOf({ contents }: Part): string[] {
  const text = contents.map(textOf).join('');
  const lines = text.split(text.includes('\r') ? /\r?\n/ : '\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** The lines at which pages and sheets start. Of a mark only a sheet's name stays, so `page` does not find each. */
function takePlaces(
  lines: string[],
  firstLine: number,
  before: string | undefined,
): [line: number, place: string | undefined][] {
  const places: [number, string | undefined][] = [[0, before]];
  lines.forEach((line, index) => {
    const [, place, sheet = ''] = (line.startsWith('<!-- ') && PLACE.exec(line)) || [];
    if (place === undefined) return;
    places.push([firstLine + index, place]);
    lines[index] = sheet;
  });
  return places;
}

/** One resource that cannot be read must not end the search of the rest. */
function asUnreadable(error: unknown): Part {
  return isNotFound(error) ? { contents: [] } : { contents: [], unreadable: 'Its read failed.' };
}

function noteOmission(uri: string, part: Part, { omissions }: Search): void {
  const [first] = part.contents;
  const bytesType = first && 'blob' in first ? (first.mimeType ?? '') : part.refusedType;
  if (bytesType !== undefined) {
    if (CONVERTED_TYPE.test(bytesType)) omissions.document('unconverted', uri);
    else if (OTHER_DOCUMENT_TYPE.test(bytesType)) omissions.document('unread', uri);
  } else if (part.unreadable !== undefined) omissions.document('unread', uri);
  else if (part.isPartial) omissions.document('partly', uri);
}
