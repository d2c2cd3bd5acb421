/** Any text without a slash, within the path. */
export const SEGMENT = 0;
/** Any text within the path. */
export const PATH = 1;
/** The path has ended, and the next text stands anywhere, as query parameters may. */
export const ANYWHERE = 2;

type Gap = typeof SEGMENT | typeof PATH | typeof ANYWHERE;

/** The literal text that a URI must have in order to match a template, and the gaps in between. */
export type Outline = (string | Gap)[];

const SLASH = 0x2f;

class Node<Leaf> {
  /** The text that leads here. It is empty where a gap does. */
  text: string;
  /** The first character of each child's text. */
  initials = '';
  children: Node<Leaf>[] = [];
  gaps: (Node<Leaf> | undefined)[] | undefined;
  leaf: Leaf | undefined;
  /** For a gap: the search that last crossed it, and how far that got. */
  search = 0;
  reached = 0;

  constructor(text: string) {
    this.text = text;
  }
}

/**
 * A radix tree of outlines. It narrows any number of templates down to the few that a URI could
 * match, and crosses each gap at each position at most once.
 */
export class Trie<Leaf> {
  readonly #root = new Node<Leaf>('');
  #search = 0;
  #text = '';
  #pathEnd = 0;
  #found: Leaf[] = [];

  /** Replaces the leaf at `outline`, and prunes the branch if that leaves it bare. */
  update(outline: Outline, change: (leaf: Leaf | undefined) => Leaf | undefined): void {
    const trail = [this.#root];
    let node = this.#root;
    for (const step of outline) {
      if (typeof step !== 'string') {
        node.gaps ??= [undefined, undefined, undefined];
        node.gaps[step] ??= new Node('');
        node = node.gaps[step];
        trail.push(node);
        continue;
      }
      for (let rest = step; rest; rest = rest.slice(node.text.length)) {
        node = childFor(node, rest);
        trail.push(node);
      }
    }
    node.leaf = change(node.leaf);

    trail.pop();
    for (const parent of trail.reverse()) {
      if (node.leaf || node.initials || node.gaps) break;
      detach(parent, node);
      node = parent;
    }
  }

  /** The leaves of all the outlines that `text` fits, whose path ends at `pathEnd`. */
  find(text: string, pathEnd: number): Leaf[] {
    const found: Leaf[] = [];
    this.#search = (this.#search % 0x3fffffff) + 1;
    this.#text = text;
    this.#pathEnd = pathEnd;
    this.#found = found;
    this.#walk(this.#root, 0, false);
    return found;
  }

  #walk(start: Node<Leaf>, from: number, pastPath: boolean): void {
    const text = this.#text;
    let node = start;
    let at = from;
    for (;;) {
      const { gaps, leaf, initials } = node;
      const isEnd = pastPath || at === this.#pathEnd;
      if (isEnd && leaf && !(pastPath && this.#found.includes(leaf))) this.#found.push(leaf);
      if (gaps) {
        if (gaps[SEGMENT]) this.#cross(gaps[SEGMENT], at, SEGMENT);
        if (gaps[PATH]) this.#cross(gaps[PATH], at, PATH);
        if (gaps[ANYWHERE] && isEnd) this.#cross(gaps[ANYWHERE], 0, ANYWHERE);
      }

      if (at === text.length) return;
      const code = text.charCodeAt(at);
      let index = 0;
      while (index < initials.length && initials.charCodeAt(index) !== code) index++;
      if (index === initials.length) return;
      node = node.children[index] as Node<Leaf>;
      if (node.text.length > 1 && !text.startsWith(node.text, at)) return;
      at += node.text.length;
    }
  }

  #cross(node: Node<Leaf>, from: number, gap: Gap): void {
    // A gap is always entered from left to right, so what was reached before needs no second look.
    if (node.search === this.#search && from <= node.reached) return;
    const text = this.#text;
    const limit = gap === ANYWHERE ? text.length : this.#pathEnd;
    let at = from;
    for (; at <= limit; at++) {
      this.#walk(node, at, gap === ANYWHERE);
      if (gap === SEGMENT && text.charCodeAt(at) === SLASH) break;
    }
    node.search = this.#search;
    node.reached = at;
  }
}

/** The child whose text `text` starts with, made or split off as needed. */
function childFor<Leaf>(parent: Node<Leaf>, text: string): Node<Leaf> {
  const index = parent.initials.indexOf(text.charAt(0));
  const child = parent.children[index];
  if (!child) {
    const created = new Node<Leaf>(text);
    parent.initials += text.charAt(0);
    parent.children.push(created);
    return created;
  }

  let shared = 1;
  while (shared < child.text.length && child.text[shared] === text[shared]) shared++;
  if (shared === child.text.length) return child;

  const fork = new Node<Leaf>(text.slice(0, shared));
  child.text = child.text.slice(shared);
  fork.initials = child.text.charAt(0);
  fork.children = [child];
  parent.children[index] = fork;
  return fork;
}

function detach<Leaf>(parent: Node<Leaf>, child: Node<Leaf>): void {
  const gaps = parent.gaps?.map((gap) => (gap === child ? undefined : gap));
  parent.gaps = gaps?.some(Boolean) ? gaps : undefined;
  parent.children = parent.children.filter((other) => other !== child);
  parent.initials = parent.children.map(({ text }) => text.charAt(0)).join('');
}
