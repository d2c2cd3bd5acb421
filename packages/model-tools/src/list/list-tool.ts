import type { ContentBlock } from '@mcp-resources/protocol';
import { pack } from '@mcp-resources/protocol/wire';
import { addressOf, globFor, Prefix, plain } from '../prefix.ts';
import { clip, costOf, fieldsOf, fingerprint, notice } from '../text.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import type { CallerView, Listed, ListName } from '../view.ts';
import { Tree, wordsOf } from './tree.ts';

interface Wanted {
  readonly prefix?: string | undefined;
  readonly glob?: string | undefined;
  readonly depth?: number | undefined;
}

/**
 * A place in a list: `null` at its end, else the cursor of a page. Within a page it also holds how
 * many items were shown, and the last one's fingerprint.
 */
type Place = null | string | readonly [cursor: string, count: number, last: number];

/** The wanted items of a list, from some place on. */
interface Rest {
  readonly items: Listed[];
  readonly failed: Set<string>;
  /** The place after so many of the items. */
  after(count: number): Place;
}

const CURSOR_FORMAT = 3;
/** A larger list is shown a stretch at a time. */
const MOST_ITEMS = 100_000;
const MOST_MS = 5000;
const CLOSED = 'A folder with a (count) is closed: give its URI as the prefix to open it.';

/** `list_resources`: the templates, and then the resources as a tree. */
export async function listResources(
  { cursor, ...input }: Wanted & { readonly cursor?: string },
  context: ToolContext,
): Promise<ContentBlock[]> {
  const [inResources, inTemplates, wanted] = cursor ? readCursor(cursor) : ['', '', input];
  if ((wanted.depth ?? 1) < 1) throw new ToolError('depth must be 1 or more.');
  return show(inResources, wanted.glob ? null : inTemplates, wanted, context);
}

/** What a folder reads as. */
export function treeOf(prefix: string, context: ToolContext): Promise<ContentBlock[]> {
  return show('', null, { prefix }, context);
}

async function show(
  inResources: Place,
  inTemplates: Place,
  wanted: Wanted,
  { view, maxChars }: ToolContext,
): Promise<ContentBlock[]> {
  const sources = await view.sources();
  const prefix = new Prefix(wanted.prefix, sources);
  const glob = wanted.glob
    ? await (await import('../search/glob.ts')).compileGlob(globFor(wanted.glob, sources))
    : undefined;
  const shows = (item: Listed) => prefix.shows(item) && (glob?.fits(addressOf(item)) ?? true);

  const treeFor = (items: readonly Listed[]) =>
    new Tree(items, basesOf(prefix, items), maxChars).openTo(wanted.depth ?? 1);
  const isFull = (items: Listed[]) => costOf(treeFor(items).toString()) > maxChars;
  const templates = await gather('resourceTemplates', inTemplates, { view, prefix, shows, isFull });
  const resources = await gather('resources', inResources, { view, prefix, shows, isFull });
  const failed = clip([...resources.failed].join(', '), 200);

  /** The blocks for so many templates and resources, with what they leave of the budget. */
  const page = (count: number, isOpened = false) => {
    const split = Math.min(count, templates.items.length);
    const lines = templates.items.slice(0, split).map((item) => templateLine(item, maxChars));
    const heading = lines.length > 0 ? `Templates, to fill in:\n${lines.join('\n')}\n\n` : '';
    const next = [resources.after(count - split), templates.after(split)];
    const cursor = pack([CURSOR_FORMAT, ...next, wanted.prefix ?? '', wanted.glob, wanted.depth]);
    const last = [
      failed && `Missing, because it failed: ${failed}.`,
      next.some((place) => place !== null) &&
        notice('Cut here. A prefix or glob narrows the list.', 'list_resources', { cursor }),
    ].filter((words) => typeof words === 'string' && words !== '');
    const left = maxChars - costOf(heading + CLOSED + last.join(' ')) - 1;
    const tree = treeFor(resources.items.slice(0, count - split));
    if (isOpened && wanted.depth === undefined) tree.openWithin(left);
    const text = tree.toString();
    const blocks = [(heading + text).trimEnd(), [tree.hasClosed && CLOSED, ...last]];
    return { blocks, isTooLong: costOf(text) > left };
  };

  const total = templates.items.length + resources.items.length;
  const count = page(total).isTooLong ? mostThatFit(total, (n) => !page(n).isTooLong) : total;
  const [body, last] = page(count, true).blocks as [string, (string | false)[]];
  const nothing = `Nothing is listed${wanted.prefix || wanted.glob ? ' there' : ''}.`;
  return [body || nothing, last.filter(Boolean).join(' ')]
    .filter(Boolean)
    .map((text) => ({ type: 'text', text }));
}

/** The folders that the prefix names or lies in, which head the tree. */
function basesOf({ starts }: Prefix, items: readonly Listed[]): string[] {
  return starts.flatMap((start) => {
    const isFolder = items.every((item) => plain(addressOf(item)).startsWith(`${start}/`));
    return isFolder ? `${start}/` : start.slice(0, start.lastIndexOf('/') + 1);
  });
}

function templateLine(item: Listed, maxChars: number): string {
  const template = addressOf(item);
  return costOf(template) > maxChars / 4
    ? `(too long to list: ${clip(template, 60)})`
    : `${template} - ${wordsOf(item, maxChars)}`;
}

/** At least one, so that each page moves on. */
function mostThatFit(total: number, fits: (count: number) => boolean): number {
  let [low, high] = [1, total];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

interface Gathering {
  readonly view: CallerView;
  readonly prefix: Prefix;
  shows(item: Listed): boolean;
  /** Whether there are more items than one result can show. */
  isFull(items: Listed[]): boolean;
}

async function gather(list: ListName, from: Place, gathering: Gathering): Promise<Rest> {
  const { view, prefix, shows, isFull } = gathering;
  const items: Listed[] = [];
  const failed = new Set<string>();
  /** The place after each item. */
  const places: Place[] = [];
  const deadline = Date.now() + MOST_MS;
  let next = from;
  for (let checkAt = 1; next !== null && items.length < MOST_ITEMS && Date.now() < deadline; ) {
    const [cursor, count, last] = typeof next === 'string' ? [next, 0, 0] : next;
    const page = await view.list(list, { cursor: cursor || undefined, ...prefix.listOptions });
    const all = page.items.filter(shows);
    for (let index = count > 0 ? indexAfter(all, count, last) : 0; index < all.length; index++) {
      const item = all[index] as Listed;
      items.push(item);
      places.push([cursor, index + 1, fingerprint(addressOf(item))]);
    }
    for (const name of page.failed) failed.add(name);
    next = page.nextCursor ?? null;
    if (next === null || items.length < checkAt) continue;
    if (isFull(items)) break;
    checkAt = items.length * 2;
  }
  const after = (count: number) => (count >= items.length ? next : (places[count - 1] ?? from));
  return { items, failed, after };
}

/** The last item shown marks the place, wherever it has moved to. If it has gone, the next took its place. */
function indexAfter(items: readonly Listed[], count: number, last: number): number {
  const index = items.findIndex((item) => fingerprint(addressOf(item)) === last);
  return index >= 0 ? index + 1 : count - 1;
}

/** Format 1 ends before the prefix, and format 2 before the glob. */
function readCursor(cursor: string): [resources: Place, templates: Place, Wanted] {
  const [format, resources, templates, prefix, glob, depth] = fieldsOf(cursor);
  const isPlace = (place: unknown): place is Place =>
    place === null ||
    typeof place === 'string' ||
    (Array.isArray(place) && typeof place[0] === 'string' && Number.isSafeInteger(place[1]));
  if (![1, 2, 3].includes(format as number) || !isPlace(resources) || !isPlace(templates)) {
    throw new ToolError('Invalid cursor. Pass it unchanged, or list again without one.');
  }
  const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const levels = Number.isSafeInteger(depth) ? (depth as number) : undefined;
  return [resources, templates, { prefix: textOf(prefix), glob: textOf(glob), depth: levels }];
}
