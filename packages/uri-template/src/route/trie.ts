// An outline is the literal text that a URI must have to match a template, with these for its gaps.
// No literal has them, because normalizing leaves control characters escaped.

/** Any text without a slash, within the path. */
export const SEGMENT = '\0';
/** Any text within the path. */
export const PATH = '\x01';
/** The path has ended, and the next text stands anywhere, as query parameters may. */
export const ANYWHERE = '\x02';

const LAST_GAP = 2;
const KINDS_OF_GAP = 3;
/** Past this many children, as among Chinese names, a native search beats a loop. */
const FEW_CHILDREN = 64;

/** A radix tree of outlines. It narrows any number of templates to the few that a URI could match. */
export interface Trie<Item> {
  /** The literal text or the one gap that leads here. */
  text: string;
  /** Gaps come first. */
  children: Trie<Item>[];
  /** The first character of each child's text. */
  initials: string;
  /** What has the outline that ends here. */
  items: Item[] | undefined;
  /** The last search that visited the items. */
  visitedIn: number;
  /** For a gap, the last search that crossed it, and how far that got. The root counts searches. */
  crossedIn: number;
  reached: number;
}

export function createTrie<Item>(text = '', child?: Trie<Item>): Trie<Item> {
  return {
    text,
    children: child ? [child] : [],
    initials: child?.text[0] ?? '',
    items: undefined,
    visitedIn: 0,
    crossedIn: 0,
    reached: 0,
  };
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

  const { children, initials } = node;
  const initial = outline.charAt(0);
  const index = initials.indexOf(initial);
  const existing = children[index];
  let child = existing ?? createTrie(/\P{Cc}+|./u.exec(outline)?.[0]);
  let shared = 1;
  while (child.text[shared] && child.text[shared] === outline[shared]) shared++;
  if (child.text[shared]) {
    child.text = child.text.slice(shared);
    child = createTrie(outline.slice(0, shared), child);
  }
  update(child, outline.slice(shared), change);

  const isBare = !child.items && !child.initials;
  if (isBare) {
    if (existing) children.splice(index, 1);
    node.initials = initials.replace(initial, '');
  } else if (existing) {
    children[index] = child;
  } else if (initial > ANYWHERE) {
    children.push(child);
    node.initials = [initials, initial].join('');
  } else {
    children.unshift(child);
    node.initials = [initial, initials].join('');
  }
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
    const { initials, items } = node;
    const isEnd = depth < 0 || at === search.pathEnd;
    if (isEnd && items && node.visitedIn !== search.id) {
      node.visitedIn = search.id;
      search.visit(items, search.bounds);
    }

    const code = at < uri.length ? uri.charCodeAt(at) : -1;
    let next: Trie<Item> | undefined;
    let count = initials.length;
    if (count > FEW_CHILDREN && code > LAST_GAP) count = KINDS_OF_GAP;
    for (let index = 0; index < count && !next; index++) {
      const initial = initials.charCodeAt(index);
      const child = node.children[index] as Trie<Item>;
      if (initial > LAST_GAP) next = initial === code ? child : undefined;
      else if (initial < LAST_GAP) cross(child, at, depth, search);
      else if (isEnd) cross(child, 0, -1, search);
    }
    if (count < initials.length) next = node.children[initials.indexOf(uri.charAt(at))];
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
  const runsToEnd = !gap.initials || (isSegment && gap.initials === '/');
  for (let at = runsToEnd ? end : from; at <= end; at++) {
    if (depth >= 0) {
      bounds[2 * depth] = from;
      bounds[2 * depth + 1] = at;
    }
    walk(gap, at, depth < 0 ? depth : depth + 1, search);
  }
}
