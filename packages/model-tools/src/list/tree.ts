import { decodeEscapes } from '@mcp-resources/uri-template/spelling';
import { plain } from '../prefix.ts';
import { clip, costOf } from '../text.ts';
import type { Listed } from '../view.ts';

/** A folder, or with `words` a resource. One URI can be both. */
interface Node {
  /** Its part of the URI. That of a folder ends in a slash. */
  label: string;
  children: Map<string, Node>;
  /** What is said of the resource beside its URI, which may be nothing. */
  words?: string;
  /** The resources below it. */
  count: number;
  isOpen: boolean;
}

const INDENT = '  ';
const LONGEST_WORDS = 1024;
/** The scheme and the slashes after it. */
const ROOT = /^[^:/]*:\/*/;

/** Resources by the segments of their URIs, as indented lines under a heading for each root. */
export class Tree {
  readonly #roots = new Map<string, Node>();
  readonly #maxChars: number;

  /** A URI that starts with one of `bases` stands under that heading, and any other under its scheme. */
  constructor(items: readonly Listed[], bases: readonly string[], maxChars: number) {
    this.#maxChars = maxChars;
    for (const item of items) {
      if ('uriTemplate' in item) continue;
      const uri = readable(item.uri);
      const [root = ''] = ROOT.exec(uri) ?? [];
      const start = root + uri.slice(root.length).replace(/[^/]*(?:[?#].*)?$/s, '');
      const base = bases.find((base) => plain(start).startsWith(base) && base.length > root.length);
      const folders = start.slice(root.length).match(/[^/]*\//g) ?? [];
      const skipped = base ? base.slice(root.length).split('/').length - 1 : 0;
      let node = childOf(this.#roots, root + folders.splice(0, skipped).join(''));
      node.isOpen = true;
      for (const label of [...folders, uri.slice(start.length)].filter(Boolean)) {
        node.count++;
        node = childOf(node.children, label);
      }
      node.words = wordsOf(item, maxChars);
    }
    for (const root of this.#roots.values()) joinChains(root);
  }

  /** Opens folders to a depth, where 1 is the top level. */
  openTo(depth: number): this {
    let level = foldersIn([...this.#roots.values()]);
    for (let left = depth - 1; left > 0 && level.length > 0; left--, level = foldersIn(level)) {
      for (const folder of level) folder.isOpen = true;
    }
    return this;
  }

  /** Opens all that fits in a budget: level by level, and the shortest first. */
  openWithin(budget: number): this {
    let left = budget - costOf(this.toString());
    let level = foldersIn([...this.#roots.values()]);
    for (let depth = 0; level.length > 0; depth++) {
      const costs = level.map((folder) => {
        const lines = (isOpen: boolean) => this.#lines({ ...folder, isOpen }, depth).join('\n');
        return { folder, cost: costOf(lines(true)) - costOf(lines(false)) };
      });
      for (const { folder, cost } of costs.sort((a, b) => a.cost - b.cost)) {
        folder.isOpen = cost <= left;
        if (folder.isOpen) left -= cost;
      }
      level = foldersIn(level.filter(({ isOpen }) => isOpen));
    }
    return this;
  }

  get hasClosed(): boolean {
    const isAnyClosed = (nodes: Node[]): boolean =>
      nodes.length > 0 && (nodes.some(({ isOpen }) => !isOpen) || isAnyClosed(foldersIn(nodes)));
    return isAnyClosed(foldersIn([...this.#roots.values()]));
  }

  toString(): string {
    const sections = [...this.#roots.values()].map((root) => {
      const children = [...root.children.values()];
      const isAlone = children.length === 1 && children[0]?.count === 0;
      // A heading such as `config://` would save little, and make each name a riddle.
      if (root.words !== undefined || !(isAlone || /^[^/]*(?:\/\/)?$/.test(root.label)))
        return `\n${this.#lines(root, -1).join('\n')}\n`;
      return children
        .flatMap((child) => this.#lines({ ...child, label: root.label + child.label }, 0))
        .join('\n');
    });
    return sections.join('\n').replaceAll('\n\n\n', '\n\n').trim();
  }

  #lines(node: Node, depth: number): string[] {
    const children = node.isOpen ? [...node.children.values()] : [];
    return [
      INDENT.repeat(Math.max(depth, 0)) + this.#line(node),
      ...children.flatMap((child) => this.#lines(child, depth + 1)),
    ];
  }

  #line({ label, words, count, children, isOpen }: Node): string {
    // A URI that is cut would name something else.
    if (costOf(label) > this.#maxChars / 4) return `(too long to list: ${clip(label, 60)})`;
    if (isOpen || count === 0) return words ? `${label} - ${words}` : label;
    // A folder with one described file, as a skill is, is known by that.
    const [described, another] = [...children.values()].filter((child) => child.words);
    const about = words || (described && !another && `${described.label} - ${described.words}`);
    return `${label} (${count})${about ? ` ${about}` : ''}`;
  }
}

/** A resource's name, unless its URI says as much, and its description. */
export function wordsOf(item: Listed, maxChars: number): string {
  const { name, title = name, description } = item;
  const isInUri = 'uri' in item && plain(item.uri).includes(title.normalize());
  const words = [isInUri ? undefined : title, description].filter(Boolean).join(': ');
  return clip(words.replace(/\s+/g, ' '), Math.min(LONGEST_WORDS, Math.floor(maxChars / 12)));
}

/** A URI with only those escapes that it needs to name the same thing, and to stay on its line. */
function readable(uri: string): string {
  return uri
    .replace(/(?:%(?:20|5[bd]|[89a-f][\da-f]))+/gi, decodeEscapes)
    .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|(?<=\/) | $/gu, encodeURIComponent);
}

function childOf(nodes: Map<string, Node>, label: string): Node {
  const node = nodes.get(label) ?? { label, children: new Map(), count: 0, isOpen: false };
  nodes.set(label, node);
  return node;
}

function foldersIn(nodes: readonly Node[]): Node[] {
  return nodes.flatMap(({ children }) => [...children.values()].filter(({ count }) => count > 0));
}

/** A folder that holds just one thing shares its line, as in `src/main/java/`. */
function joinChains(parent: Node): void {
  for (const node of parent.children.values()) {
    while (node.children.size === 1 && node.words === undefined) {
      const only = node.children.values().next().value as Node;
      Object.assign(node, only, { label: node.label + only.label });
    }
    joinChains(node);
  }
}
