// An outline is the literal text that a URI must have to match a template, with these for its gaps.
// No literal has them, because normalizing leaves control characters escaped.

/** Any text without a slash, within the path. */
export const SEGMENT = '\0';
/** Any text within the path. */
export const PATH = '\x01';
/** The path has ended, and the next text stands anywhere, as query parameters may. */
export const ANYWHERE = '\x02';

const LAST_GAP = 2;
const SLASH = 0x2f;

/** A radix tree of outlines. It narrows any number of templates to the few that a URI could match. */
export interface Trie<Item> {
  /** The literal text or the one gap that leads here. */
  text: string;
  /** In order, so that gaps come first. */
  children: Trie<Item>[];
  /** The first character of each child's text. */
  initials: string;
  /** What has the outline that ends here. */
  items: Item[] | undefined;
  /** For a gap: the search that last crossed it, and how far that got. */
  search: number;
  reached: number;
}

export function createTrie<Item>(text = '', children: Trie<Item>[] = []): Trie<Item> {
  return {
    text,
    children,
    initials: initialsOf(children),
    items: undefined,
    search: 0,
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

  const index = node.initials.indexOf(outline.charAt(0));
  const existing = node.children[index];
  let child = existing ?? createTrie(/\P{Cc}+|./u.exec(outline)?.[0]);
  let shared = 1;
  while (child.text[shared] && child.text[shared] === outline[shared]) shared++;
  if (child.text[shared]) {
    child.text = child.text.slice(shared);
    child = createTrie(outline.slice(0, shared), [child]);
  }
  update(child, outline.slice(shared), change);

  const isBare = !child.items && !child.initials;
  if (child === existing && !isBare) return;
  node.children = node.children
    .filter((_, other) => other !== index)
    .concat(isBare ? [] : child)
    .sort((a, b) => (a.text < b.text ? -1 : 1));
  node.initials = initialsOf(node.children);
}

function initialsOf(children: readonly Trie<unknown>[]): string {
  return children.map(({ text }) => text[0]).join('');
}

interface Search<Item> {
  readonly id: number;
  readonly uri: string;
  readonly pathEnd: number;
  readonly found: Item[][];
}

/** The items of each outline that a normalized URI fits. No gap is crossed twice at one position. */
export function find<Item>(root: Trie<Item>, uri: string, pathEnd: number): Item[][] {
  const found: Item[][] = [];
  walk(root, 0, false, { id: ++root.search, uri, pathEnd, found });
  return found;
}

function walk<Item>(
  start: Trie<Item>,
  from: number,
  pastPath: boolean,
  search: Search<Item>,
): void {
  const { uri, found } = search;
  for (let node = start, at = from; ; at += node.text.length) {
    const { initials, items } = node;
    const isEnd = pastPath || at === search.pathEnd;
    if (isEnd && items && !(pastPath && found.includes(items))) found.push(items);

    const code = at < uri.length ? uri.charCodeAt(at) : -1;
    let next: Trie<Item> | undefined;
    for (let index = 0; index < initials.length && !next; index++) {
      const initial = initials.charCodeAt(index);
      if (initial <= LAST_GAP) {
        if (initial < LAST_GAP || isEnd) cross(node.children[index] as Trie<Item>, at, search);
      } else if (initial === code) {
        next = node.children[index];
      }
    }
    if (!next || (next.text.length > 1 && !uri.startsWith(next.text, at))) return;
    node = next;
  }
}

function cross<Item>(gap: Trie<Item>, from: number, search: Search<Item>): void {
  const { uri } = search;
  const pastPath = gap.text === ANYWHERE;
  let at = pastPath ? 0 : from;
  // A gap is always entered from left to right, so what it reached before needs no second look.
  if (gap.search === search.id && at <= gap.reached) return;

  const stop = gap.text === SEGMENT ? SLASH : -1;
  for (const limit = pastPath ? uri.length : search.pathEnd; at <= limit; at++) {
    walk(gap, at, pastPath, search);
    if (at === limit || uri.charCodeAt(at) === stop) break;
  }
  gap.search = search.id;
  gap.reached = at;
}
