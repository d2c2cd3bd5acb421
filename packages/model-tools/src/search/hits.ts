import { addressOf, type Prefix } from '../prefix.ts';
import { characterStart, textOf } from '../text.ts';
import { isNotFound } from '../tool.ts';
import type { CallerView, Hit, ListName, Opened, Source } from '../view.ts';
import type { Query } from './query.ts';

/** One call of `search_resources`. */
export interface Search {
  readonly query: Query;
  readonly prefix: Prefix;
  /** Whether a URI or template fits the glob. */
  fitsGlob(address: string): boolean;
  /** The sources that the prefix reaches. */
  readonly sources: readonly Source[];
  readonly view: CallerView;
  readonly signal: AbortSignal;
}

/** A line of the result, and a cursor of its list or source from which it comes again. */
export interface Line {
  readonly uri: string;
  readonly text: string;
  readonly cursor: string | undefined;
}

const LONGEST_TEXT = 200;
const BEFORE_MATCH = 60;
/** A long line is matched in slices that overlap, so that other requests get a turn between them. */
const SLICE = 16_000;
const OVERLAP = 1000;
const CUT = '\0';
const LONGEST_TURN_MS = 20;
const HITS_A_READ = 1000;

/** What a list shows whose name, title or description matches. */
export async function* hitsInList(
  list: ListName,
  from: string | undefined,
  { query, prefix, fitsGlob, sources, view, signal }: Search,
): AsyncGenerator<Line> {
  const answering = sources
    .filter(({ lists, takes }) => lists && (query.regex ? takes === 'patterns' : takes !== 'none'))
    .map(({ template }) => template);
  const wants = (template: string) => prefix.meets(template) && !answering.includes(template);
  let cursor = from;
  do {
    signal.throwIfAborted();
    const { items, nextCursor } = await view.list(list, { ...prefix.listOptions, cursor, wants });
    for (const item of items) {
      const uri = addressOf(item);
      const words = [item.name, item.title, item.description].filter((text) => text !== undefined);
      if (words.some(query.matches) && prefix.shows(item) && fitsGlob(uri)) {
        yield { uri, text: showHit(uri, { text: words.join(' — ') }, query), cursor };
      }
    }
    cursor = nextCursor;
  } while (cursor);
}

/** What a source finds itself, and the lines that match in what it only names. */
export async function* hitsInSource(
  template: string,
  from: string | undefined,
  search: Search,
): AsyncGenerator<Line> {
  const { query, prefix, fitsGlob, view, signal } = search;
  const wants = (uri: string) => prefix.covers(uri) && fitsGlob(uri);
  const options = { cursor: from, startsWith: prefix.startsWith(template), wants, signal };
  for await (const { uri, hits, cursor } of view.search(template, query, options)) {
    for await (const hit of hits ?? scan(uri, search)) {
      yield { uri, text: showHit(uri, hit, query), cursor };
    }
  }
}

/** The lines that match in a resource's text. Each read goes on until it has enough of them. */
async function* scan(uri: string, search: Search): AsyncGenerator<Hit> {
  let [index, linesBefore, isOver] = [0, 0, false];
  const readOn = async ({ part }: Opened) => {
    const hits: Hit[] = [];
    while (!isOver && hits.length < HITS_A_READ) {
      search.signal.throwIfAborted();
      const read = await part({ index: index++ }).catch((error) => {
        if (!isNotFound(error)) throw error;
      });
      const text = read?.contents.map(textOf).join('') ?? '';
      for await (const hit of linesIn(text, linesBefore, search)) hits.push(hit);
      linesBefore += read?.section?.lineEnds ?? 0;
      isOver = read?.section?.isLast ?? true;
    }
    return { hits, shown: [{ uri, text: hits.map(({ text }) => text).join('\n') }] };
  };
  while (!isOver) {
    const read = await search.view.tryOpen(uri, readOn);
    if (!read) return;
    yield* read.hits;
  }
}

async function* linesIn(
  text: string,
  linesBefore: number,
  { query, signal }: Search,
): AsyncGenerator<Hit> {
  let turnStart = Date.now();
  for (let start = 0, line = linesBefore + 1; start < text.length; line++) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    const whole = text.slice(start, end).replace(/\r?\n$/, '');
    start = end;
    for (let at = 0; at <= whole.length; at += SLICE) {
      if (Date.now() - turnStart > LONGEST_TURN_MS) {
        await new Promise((resolve) => setTimeout(resolve));
        signal.throwIfAborted();
        turnStart = Date.now();
      }
      const slice = whole.slice(Math.max(at - OVERLAP, 0), at + SLICE + OVERLAP);
      // `^` and `$` must not take a cut for an end of the line.
      const padded = `${at > 0 ? CUT : ''}${slice}${at + SLICE + OVERLAP < whole.length ? CUT : ''}`;
      if (!query.matches(padded)) continue;
      yield { line, text: slice };
      break;
    }
  }
}

/** A hit as one line, with a long text trimmed around its match. */
function showHit(address: string, { line, text }: Hit, query: Query): string {
  let shown = text.replace(/\r$/, '');
  if (shown.length > LONGEST_TEXT) {
    const [match = 0] = query.find(shown) ?? [];
    const start = characterStart(
      shown,
      Math.min(Math.max(match - BEFORE_MATCH, 0), shown.length - LONGEST_TEXT),
    );
    const end = characterStart(shown, start + LONGEST_TEXT);
    shown = `${start > 0 ? '…' : ''}${shown.slice(start, end)}${end < shown.length ? '…' : ''}`;
  }
  return `${address}${line === undefined ? '' : `:${line}`}: ${shown}`.replace(
    /[\r\n\u2028\u2029]/g,
    ' ',
  );
}
