import { join } from 'node:path';
import type { Folder, FolderEntry } from '@mcp-resources/files';
import type { Contents, ContentsCache } from './contents.ts';
import type { Frontmatter } from './frontmatter.ts';
import { childOf, nameOf, SKILL_FILE } from './paths.ts';
import type { Problems } from './problems.ts';

export interface Root {
  readonly folder: Folder;
  readonly contents: ContentsCache;
  readonly problems: Problems;
  /** Whether there is an `allow` rule. */
  readonly isGuarded: boolean;
  /** The skills that a link leads to, as a root of their own. Such a root follows no further link. */
  readonly follow?: (linkPath: string) => Promise<Root | undefined>;
}

/** A file or folder of one root, at its path in `skill://`. It lasts one request, and looks at the disk once. */
export class Place {
  readonly root: Root;
  readonly entry: FolderEntry;
  readonly path: string;
  readonly parent: Place | undefined;
  readonly #known = new Map<string, Place | undefined>();
  #children: Place[] | undefined;
  #linked: Promise<Place[]> | undefined;
  #facts: ReturnType<FolderEntry['describe']>;
  #contents: Promise<Contents | undefined> | undefined;

  constructor(root: Root, entry: FolderEntry, path: string, parent?: Place) {
    this.root = root;
    this.entry = entry;
    this.path = path;
    this.parent = parent;
  }

  get name(): string {
    return nameOf(this.path);
  }

  /** Whether it is really elsewhere, or has another spelling on disk. */
  get isLink(): boolean {
    const { parent, entry } = this;
    return (
      parent?.root === this.root && entry.realPath !== childOf(parent.entry.realPath, this.name)
    );
  }

  /** Where the operator finds it. */
  get hostPath(): string {
    return join(this.root.folder.path, this.entry.path);
  }

  /** Itself and the folders around it, from the inside out. */
  get lineage(): Place[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  /** The top of its root. */
  get top(): Place {
    return this.parent?.root === this.root ? this.parent.top : this;
  }

  /** A file's size, type and version, unless it has gone. */
  get facts(): ReturnType<FolderEntry['describe']> {
    this.#facts ??= this.entry.describe();
    return this.#facts;
  }

  contents(): Promise<Contents | undefined> {
    this.#contents ??= this.root.contents.of(this.entry, this.facts?.version);
    return this.#contents;
  }

  async child(name: string): Promise<Place | undefined> {
    if (!this.#known.has(name)) {
      const isAbsent = !this.entry.isFolder || (this.#children && name === SKILL_FILE);
      this.#known.set(name, isAbsent ? undefined : this.#admit(await this.entry.child(name)));
    }
    const child = this.#known.get(name);
    if (child || name === SKILL_FILE) return child;
    return (await this.linked()).find((place) => place.name === name);
  }

  /** By name, and then those that are linked in. */
  async children(): Promise<Place[]> {
    this.#children ??= (await this.entry.children()).flatMap((entry) => {
      const name = nameOf(entry.path);
      const child = this.#known.get(name) ?? this.#admit(entry);
      this.#known.set(name, child);
      return child ?? [];
    });
    return [...this.#children, ...(await this.linked())];
  }

  /** The skills that are linked into this folder from elsewhere. No link leads out of a skill. */
  linked(): Promise<Place[]> {
    this.#linked ??= this.#followLinks();
    return this.#linked;
  }

  async isInSkill(): Promise<boolean> {
    return (await this.skillFile()) !== undefined || (this.parent?.isInSkill() ?? false);
  }

  /** That of this folder's `SKILL.md`, if it can be made out. */
  async frontmatter(): Promise<Frontmatter | undefined> {
    return (await (await this.skillFile())?.contents())?.header?.frontmatter;
  }

  /** The `SKILL.md` that makes this folder a skill, if it has one. */
  async skillFile(): Promise<Place | undefined> {
    const file = await this.child(SKILL_FILE);
    return file?.entry.isFolder ? undefined : file;
  }

  /** Where a link leads, unless that has just changed. */
  async target(): Promise<Place | undefined> {
    const { realPath } = this.entry;
    let place: Place | undefined = this.top;
    for (const name of realPath.split('/')) place = await place?.child(name);
    return place?.entry.realPath === realPath ? place : undefined;
  }

  /** Tells the operator about this skill. A client can make up paths through links, so those stay silent. */
  report(predicate: string): void {
    if (this.parent?.entry.path !== this.parent?.entry.realPath) return;
    this.root.problems.add(this.hostPath, `The skill at ${this.hostPath} ${predicate}`);
  }

  async #followLinks(): Promise<Place[]> {
    const { root, entry } = this;
    const isPlainFolder = entry.isFolder && entry.path === entry.realPath;
    if (!root.follow || !isPlainFolder || (await this.isInSkill())) return [];
    const places: Place[] = [];
    for (const { name, cause } of await entry.leftOut()) {
      const linked = cause === 'link' && (await root.follow(childOf(entry.path, name)));
      if (linked)
        places.push(new Place(linked, linked.folder.top(), childOf(this.path, name), this));
    }
    return places;
  }

  /** A link to a folder around it would go round for ever. */
  #admit(entry: FolderEntry | undefined): Place | undefined {
    if (!entry) return undefined;
    const isLoop =
      entry.isFolder &&
      this.lineage.some(
        (outer) => outer.root === this.root && outer.entry.realPath === entry.realPath,
      );
    if (isLoop) return undefined;
    return new Place(this.root, entry, childOf(this.path, nameOf(entry.path)), this);
  }
}
