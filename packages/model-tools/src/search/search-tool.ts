import { ErrorCode } from '@mcp-resources/protocol/constants';
import { globFor, Prefix, plain } from '../prefix.ts';
import { clip, fingerprint, notice, pack, unpack } from '../text.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import { hitsInList, hitsInSource, type Line, type Search } from './hits.ts';
import { compileGlob, compileQuery, type Query } from './query.ts';

export interface SearchInput {
  readonly query: string;
  readonly regex?: boolean;
  readonly prefix?: string;
  readonly glob?: string;
  readonly cursor?: string;
}

/** After a hit: its list or source, that one's own cursor, and how many hits were shown from there. */
type Place = readonly [stage: string, cursor: string | null, count: number];

interface Shown {
  readonly uri: string;
  readonly line: string;
  readonly place: Place;
}

const CURSOR_FORMAT = 1;
const DEADLINE_MS = 20_000;
const OUT_OF_TIME = `The search was stopped after ${DEADLINE_MS / 1000} s. A prefix makes it quicker.`;

/** `search_resources`: the hits that fit, and if there may be more, a last block that says how to go on. */
export async function searchResources(
  { cursor, ...input }: SearchInput,
  { view, maxChars, annotate }: ToolContext,
): Promise<string[]> {
  annotate({ query: input.query, uris: [] });
  const all = await view.sources();
  const query = await compileQuery(input.query, input.regex ?? false);
  const prefix = new Prefix(input.prefix, all);
  const sources = all.filter(({ template }) => prefix.meets(template));
  const glob = input.glob ? await compileGlob(globFor(input.glob, all)) : undefined;
  const fitsGlob = (address: string) => glob?.(plain(address).replace(/^[^:]*:/, '')) ?? true;
  const check = fingerprint(
    JSON.stringify([query.text, query.regex, input.prefix || '', input.glob || '']),
  );
  const from = cursor ? readCursor(cursor, check) : undefined;

  const hits: Shown[] = [];
  let length = -1;
  const isInTime = await untilDeadline(view.signal, async (signal) => {
    const search = { query, prefix, fitsGlob, sources, view, signal };
    for await (const hit of hitsAfter(from, search)) {
      hits.push(hit);
      length += hit.line.length + 1;
      if (length > maxChars) break;
    }
  });

  const linesOf = (count: number) => {
    const shown = hits.slice(0, count);
    annotate({ uris: [...new Set(shown.map(({ uri }) => uri))] });
    return shown.map(({ line }) => line).join('\n');
  };
  if (hits.length === 0) {
    if (!isInTime) throw new ToolError(OUT_OF_TIME, { code: ErrorCode.Timeout });
    if (from) return ['No more hits.'];
    return [
      noHits(
        query,
        sources.some(({ isTemplate, searches }) => isTemplate && !searches),
      ),
    ];
  }
  if (isInTime && length <= maxChars) return [linesOf(hits.length)];

  for (let count = hits.length; ; count--) {
    const { place } = hits[count - 1] as Shown;
    const words = `Showed ${count} hits. ${isInTime ? 'A prefix or glob narrows a search.' : OUT_OF_TIME}`;
    const last = notice(words, 'search_resources', {
      ...input,
      cursor: pack([CURSOR_FORMAT, check, ...place]),
    });
    const room = maxChars - last.length;
    const lines = linesOf(count);
    if (lines.length <= room) return [lines, last];
    if (count > 1) continue;
    if (room < maxChars / 10)
      throw new ToolError('Too many hits for so long a query. Make it shorter, or narrower.');
    return [clip(lines, room), last];
  }
}

/** Gives whether `work` finished in time. Either way, all that it started is told to stop. */
async function untilDeadline(
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<boolean> {
  const controller = new AbortController();
  const stop = () => controller.abort(parent.reason);
  parent.throwIfAborted();
  parent.addEventListener('abort', stop);
  const timer = setTimeout(stop, DEADLINE_MS);
  try {
    const stopped = new Promise<boolean>((resolve) =>
      controller.signal.addEventListener('abort', () => resolve(false)),
    );
    return await Promise.race([stopped, work(controller.signal).then(() => true)]);
  } finally {
    clearTimeout(timer);
    parent.removeEventListener('abort', stop);
    stop();
  }
}

/** Names first, and then each source. Only hits that are shown count toward a place. */
async function* hitsAfter(from: Place | undefined, search: Search): AsyncGenerator<Shown> {
  const stages = new Map<string, (cursor: string | undefined) => AsyncIterable<Line>>();
  for (const list of ['resourceTemplates', 'resources'] as const) {
    stages.set(list, (cursor) => hitsInList(list, cursor, search));
  }
  for (const { template, searches } of search.sources) {
    if (searches) stages.set(template, (cursor) => hitsInSource(template, cursor, search));
  }
  if (from && !stages.has(from[0])) throw badCursor();

  let skipped = from;
  for (const [stage, hitsFrom] of stages) {
    if (skipped && skipped[0] !== stage) continue;
    let place: Place = [stage, null, 0];
    for await (const { uri, text, cursor = null } of hitsFrom(skipped?.[1] ?? undefined)) {
      place = [stage, cursor, cursor === place[1] ? place[2] + 1 : 1];
      if (cursor !== skipped?.[1] || place[2] > skipped[2]) yield { uri, line: text, place };
    }
    skipped = undefined;
  }
}

function readCursor(cursor: string, check: number): Place {
  const [format, checked, stage, inner, count] = unpack(cursor);
  const isPlace =
    typeof stage === 'string' &&
    (inner === null || typeof inner === 'string') &&
    Number.isSafeInteger(count);
  if (format !== CURSOR_FORMAT || checked !== check || !isPlace) throw badCursor();
  return [stage, inner, count as number];
}

function badCursor(): ToolError {
  return new ToolError(
    'Invalid cursor. Pass it unchanged with the same query, or search again without one.',
  );
}

function noHits({ text, regex, ignoreCase }: Query, isPartial: boolean): string {
  return [
    'No hits.',
    !regex &&
      /[|\\^$]|\.[*+]/.test(text) &&
      'The query was taken as plain text: for a pattern, set regex.',
    !regex && /\s/.test(text) && 'Its words must stand together in one line.',
    !ignoreCase && 'In lower case it would match any case.',
    isPartial &&
      'What some templates give, such as rows of a database, is not searched: read those.',
  ]
    .filter(Boolean)
    .join(' ');
}
