import type { Context } from '@mcp-resources/server';
import { type Access, guardsOf } from './access.ts';
import { Overlay } from './overlay.ts';
import { SKILL_FILE } from './paths.ts';
import type { Place } from './place.ts';
import type { Roots } from './roots.ts';
import { type Skill, skillIn } from './skill.ts';

export type CatalogFor = (request: Pick<Context, 'auth' | 'signal'>) => Catalog;

interface Walk {
  /** Where it starts. Default: the top. */
  readonly from?: Overlay;
  /** Whether a folder can hold a skill that is wanted. */
  readonly enters?: (path: string) => boolean;
  /** Passes over the skills inside one that it has given. */
  readonly isShallow?: boolean;
}

/**
 * The skills as one request sees them on disk. Every method goes through here, so what is
 * denied or outside any skill is absent from all of them.
 */
export class Catalog {
  readonly #roots: Roots;
  readonly #access: Access | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #skills = new Map<Place, Skill | undefined>();
  #top: Overlay | undefined;

  constructor(roots: Roots, access?: Access, signal?: AbortSignal) {
    this.#roots = roots;
    this.#access = access;
    this.#signal = signal;
  }

  /** Depth first and by name. Only the folders on the way are looked at. */
  async *skills(walk: Walk = {}): AsyncGenerator<Skill> {
    this.#signal?.throwIfAborted();
    const { from = await this.#start(), enters, isShallow } = walk;
    const place = await from.place();
    if (place && !place.entry.isFolder) return warnIfMisspelt(place);
    if (place && !(await this.#allows(place))) return;
    const skill = place && (await this.skillAt(place));
    if (skill) yield skill;
    // What is under a link is listed where it really is, so links cannot multiply.
    if ((skill && isShallow) || place?.isLink) return;
    for (const child of await from.children()) {
      if (enters?.(child.path) ?? true) yield* this.skills({ ...walk, from: child });
    }
  }

  /** The skill in a folder, with only the files that the caller may see. */
  async skillAt(folder: Place): Promise<Skill | undefined> {
    if (!this.#skills.has(folder)) this.#skills.set(folder, await this.#load(folder));
    return this.#skills.get(folder);
  }

  /** What is served at a path. A folder's may end in `/`. */
  async find(path: string): Promise<Place | undefined> {
    const found = await this.#locate(path);
    return found && this.#served(found);
  }

  /** What a folder holds, or `undefined` if no folder is served at the path. */
  async children(
    path: string,
    wants?: (path: string) => boolean,
  ): Promise<AsyncIterable<Place> | undefined> {
    const found = await this.#locate(path);
    if (!found || (path !== '' && !(await this.#served(found))?.entry.isFolder)) return undefined;
    return this.#servedIn(found, wants);
  }

  /** What is on disk at a path, whether it is served or not. */
  async placeAt(path: string): Promise<Place | undefined> {
    return (await this.#locate(path))?.place();
  }

  /** The last place on disk on the way to a path. */
  async nearest(path: string): Promise<Place | undefined> {
    let found = await this.#start();
    for (const name of path.split('/')) {
      const next = await found.child(name);
      if (!next) break;
      found = next;
    }
    return found.place();
  }

  async #start(): Promise<Overlay> {
    this.#top ??= new Overlay('', await this.#roots.tops());
    return this.#top;
  }

  async #locate(path: string): Promise<Overlay | undefined> {
    let found: Overlay | undefined = await this.#start();
    if (path === '') return found;
    for (const name of path.replace(/\/$/, '').split('/')) found &&= await found.child(name);
    return path.endsWith('/') && !(await found?.place())?.entry.isFolder ? undefined : found;
  }

  /** Served is what lies in a skill, and the folders on the way to one. */
  async #served(found: Overlay): Promise<Place | undefined> {
    const place = await found.place();
    if (!place || !(await this.#allows(place))) return undefined;
    for (const outer of place.lineage) if (await this.#holdsSkill(outer)) return place;
    return (await this.skills({ from: found }).next()).done ? undefined : place;
  }

  async *#servedIn(folder: Overlay, wants?: (path: string) => boolean): AsyncGenerator<Place> {
    for (const child of await folder.children()) {
      this.#signal?.throwIfAborted();
      const place = (wants?.(child.path) ?? true) && (await this.#served(child));
      if (place) yield place;
    }
  }

  async #holdsSkill(folder: Place): Promise<boolean> {
    const skillFile = await folder.skillFile();
    return skillFile !== undefined && this.#allows(skillFile);
  }

  async #load(folder: Place): Promise<Skill | undefined> {
    if (!(await this.#holdsSkill(folder))) return undefined;
    const skill = await skillIn(folder);
    if (!this.#access) return skill;
    const denied = new Set<Place>();
    for (const { place } of skill.files) if (!(await this.#allows(place))) denied.add(place);
    return { ...skill, files: skill.files.filter(({ place }) => !denied.has(place)) } as Skill;
  }

  async #allows(place: Place): Promise<boolean> {
    return this.#access?.passes(await guardsOf(place)) ?? true;
  }
}

async function warnIfMisspelt({ name, parent }: Place): Promise<void> {
  if (name.toLowerCase() !== SKILL_FILE.toLowerCase() || !parent) return;
  if (!(await parent.isInSkill()))
    parent.report(`is left out: ${name} must be named ${SKILL_FILE}`);
}
