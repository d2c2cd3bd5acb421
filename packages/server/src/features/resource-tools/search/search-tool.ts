import { pack, unpack } from '../../../base/base64.ts';
import { invalidParams, ResourceError } from '../../../base/errors.ts';
import { withOutcome } from '../../../base/outcome.ts';
import type { McpRequest } from '../../../dispatch/request.ts';
import type { ToolParts } from '../parts.ts';
import { Prefix, plain } from '../prefix.ts';
import { refusePath } from '../suggestions.ts';
import { clip, fingerprint, notice } from '../text.ts';
import { hasUnsearched, sourcesOf } from './coverage.ts';
import { hitsInList } from './names.ts';
import { compileGlob, compileQuery, type Query } from './query.ts';
import { type Hit, type Search, SearchRequest } from './search.ts';
import { hitsInSource } from './sources.ts';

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
  readonly line: string;
  readonly place: Place;
}

const CURSOR_FORMAT = 1;
const DEADLINE_MS = 20_000;
const OUT_OF_TIME = `The search was stopped after ${DEADLINE_MS / 1000} s. A prefix makes it quicker.`;

/** `search_resources`: the hits that fit, and if there may be more, a last block that says how to go on. */
export async function searchResourcesTool(
  { cursor, ...input }: SearchInput,
  parent: McpRequest,
  parts: ToolParts,
): Promise<string[]> {
  const { maxChars } = parts;
  const query = await compileQuery(input.query, input.regex ?? false);
  const prefix = new Prefix(input.prefix);
  const glob = input.glob ? await compileGlob(input.glob) : undefined;
  const fitsGlob = (address: string) => glob?.(plain(address).replace(/^[^:]*:/, '')) ?? true;
  const check = fingerprint(
    JSON.stringify([query.text, query.regex, input.prefix || '', input.glob || '']),
  );
  const from = cursor ? readCursor(cursor, check) : undefined;

  const hits: Shown[] = [];
  let length = -1;
  const isInTime = await untilDeadline(parent, async (request) => {
    const search = { query, prefix, fitsGlob, request, parts };
    for await (const hit of hitsAfter(from, search)) {
      hits.push(hit);
      length += hit.line.length + 1;
      if (length > maxChars) break;
    }
  });

  const linesOf = (count: number) =>
    hits
      .slice(0, count)
      .map(({ line }) => line)
      .join('\n');
  if (hits.length === 0) {
    if (!isInTime) throw withOutcome('timeout', new ResourceError(OUT_OF_TIME));
    if (!from) await refusePath(input.prefix, parent, parts);
    if (from) return ['No more hits.'];
    return [noHits(query, await hasUnsearched({ prefix, request: parent, parts }))];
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
      throw invalidParams('Too many hits for so long a query. Make it shorter, or narrower.');
    return [clip(lines, room), last];
  }
}

/** Gives whether `work` finished in time. Either way, all that it started is told to stop. */
async function untilDeadline(
  parent: McpRequest,
  work: (request: McpRequest) => Promise<void>,
): Promise<boolean> {
  const controller = new AbortController();
  const stop = () => controller.abort(parent.signal.reason);
  parent.signal.throwIfAborted();
  parent.signal.addEventListener('abort', stop);
  const timer = setTimeout(stop, DEADLINE_MS);
  try {
    const stopped = new Promise<boolean>((resolve) =>
      controller.signal.addEventListener('abort', () => resolve(false)),
    );
    return await Promise.race([
      stopped,
      work(new SearchRequest(parent, controller.signal)).then(() => true),
    ]);
  } finally {
    clearTimeout(timer);
    parent.signal.removeEventListener('abort', stop);
    stop();
  }
}

/** Names first, and then each source. Only hits that are shown count toward a place. */
async function* hitsAfter(from: Place | undefined, search: Search): AsyncGenerator<Shown> {
  const stages = new Map<string, (cursor: string | undefined) => AsyncIterable<Hit>>();
  for (const list of ['resourceTemplates', 'resources'] as const) {
    stages.set(list, (cursor) => hitsInList(list, cursor, search));
  }
  for (const entry of await sourcesOf(search)) {
    stages.set(entry.key, (cursor) => hitsInSource(entry, cursor, search));
  }
  if (from && !stages.has(from[0])) throw badCursor();

  let skipped = from;
  for (const [stage, hitsFrom] of stages) {
    if (skipped && skipped[0] !== stage) continue;
    let place: Place = [stage, null, 0];
    for await (const { shown, cursor = null } of hitsFrom(skipped?.[1] ?? undefined)) {
      place = [stage, cursor, cursor === place[1] ? place[2] + 1 : 1];
      if (cursor !== skipped?.[1] || place[2] > skipped[2]) yield { line: shown, place };
    }
    skipped = undefined;
  }
}

function readCursor(cursor: string, check: number): Place {
  const fields = unpack(cursor);
  const [format, checked, stage, inner, count] = Array.isArray(fields) ? fields : [];
  const isPlace =
    typeof stage === 'string' &&
    (inner === null || typeof inner === 'string') &&
    Number.isSafeInteger(count);
  if (format !== CURSOR_FORMAT || checked !== check || !isPlace) throw badCursor();
  return [stage, inner, count];
}

function badCursor(): ResourceError {
  return invalidParams(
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
