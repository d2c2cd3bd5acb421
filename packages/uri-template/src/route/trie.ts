// An outline is the literal text that a URI must have to match a template, with these for its gaps.
// No literal has them, because normalizing leaves control characters escaped.

/** Any text without a slash, within the path. */
export const SEGMENT = '\0';
/** Any text within the path. */
export const PATH = '\x01';
/** The path has ended, and the next text stands anywhere, as query parameters may. */
export const ANYWHERE = '\x02';

const LAST_GAP = 2;
const SLASH = 47;

/** A radix tree of outlines. It narrows any number of templates to the few that a URI could match. */
export interface Trie<Item> {
  /** Its children, by their first character. In a large tree each further object is a cache miss. */
  [code: number]: Trie<Item> | undefined;
  childCount: number;
  /** The literal text or the one gap that leads here. */
  text: string;
  /** What has the outline that ends here. */
  items: Item[] | undefined;
  /** The last search that visited the items. */
  visitedIn: number;
  /** For a gap, the last search that crossed it, and how far that got. The root counts searches. */
  crossedIn: number;
  reached: number;
}

export function createTrie<Item>(text = ''): Trie<Item> {
  return { childCount: 0, text, items: undefined, visitedIn: 0, crossedIn: 0, reached: 0 };
}

/** Lets `change` edit the items at `outline`, and prunes the branch if that leaves it bare. */
export function update<Item>(
  node: Trie<Item>,
  outline: string,
  change: (items: Item[]) => void,
): void {
  if (!outline) {
    const items = node.items ?? [];
    change(items);
    node.items = items[0] && items;
    return;
  }

  let child = node[outline.charCodeAt(0)] ?? createTrie(/\P{Cc}+|./u.exec(outline)?.[0]);
  let shared = 1;
  while (child.text[shared] && child.text[shared] === outline[shared]) shared++;
  if (child.text[shared]) {
    const fork = createTrie<Item>(outline.slice(0, shared));
    child.text = child.text.slice(shared);
    setChild(fork, child.text, child);
    child = fork;
  }
  update(child, outline.slice(shared), change);
  setChild(node, outline, child.items || child.childCount ? child : undefined);
}

function setChild<Item>(node: Trie<Item>, text: string, child: Trie<Item> | undefined): void {
  const code = text.charCodeAt(0);
  node.childCount += Number(!node[code]) - Number(!child);
  node[code] = child;
}

/** Is given the items of an outline, and where each of its gaps starts and ends in the URI. */
type Visitor<Item> = (items: Item[], bounds: readonly number[]) => void;

interface Search<Item> {
  readonly id: number;
  readonly uri: string;
  readonly pathEnd: number;
  readonly bounds: number[];
  readonly visit: Visitor<Item>;
}

/** Visits each outline that a normalized URI fits. No gap is crossed twice at one position. */
export function find<Item>(
  root: Trie<Item>,
  uri: string,
  pathEnd: number,
  visit: Visitor<Item>,
): void {
  walk(root, 0, 0, { id: ++root.crossedIn, uri, pathEnd, bounds: [], visit });
}

/** `depth` counts the gaps behind, and is negative once the path has ended. */
function walk<Item>(start: Trie<Item>, from: number, depth: number, search: Search<Item>): void {
  const { uri } = search;
  for (let node = start, at = from; ; ) {
    const { items } = node;
    const isEnd = depth < 0 || at === search.pathEnd;
    if (isEnd && items && node.visitedIn !== search.id) {
      node.visitedIn = search.id;
      search.visit(items, search.bounds);
    }

    if (node[0]) cross(node[0], at, depth, search);
    if (node[1]) cross(node[1], at, depth, search);
    if (node[2] && isEnd) cross(node[2], 0, -1, search);

    const code = at < uri.length ? uri.charCodeAt(at) : 0;
    const next: Trie<Item> | undefined = code > LAST_GAP ? node[code] : undefined;
    if (!next) return;

    node = next;
    const { text } = node;
    for (let index = 1; index < text.length; index++) {
      if (text.charCodeAt(index) !== uri.charCodeAt(at + index)) return;
    }
    at += text.length;
  }
}

function cross<Item>(gap: Trie<Item>, from: number, depth: number, search: Search<Item>): void {
  // A gap is always entered from left to right, so what it reached before needs no second look.
  if (gap.crossedIn === search.id && from <= gap.reached) return;

  const { uri, bounds } = search;
  let end = depth < 0 ? uri.length : search.pathEnd;
  const isSegment = gap.text === SEGMENT;
  const slash = isSegment ? uri.indexOf('/', from) : -1;
  if (slash >= 0 && slash < end) end = slash;
  gap.crossedIn = search.id;
  gap.reached = end;

  // Most gaps are followed by nothing but a slash, and so can only end where they must.
  const runsToEnd = gap.childCount === (isSegment && gap[SLASH] ? 1 : 0);
  for (let at = runsToEnd ? end : from; at <= end; at++) {
    if (depth >= 0) {
      bounds[2 * depth] = from;
      bounds[2 * depth + 1] = at;
    }
    walk(gap, at, depth < 0 ? depth : depth + 1, search);
  }
}
