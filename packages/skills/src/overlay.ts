import { SKILL_FILE } from './paths.ts';
import type { Place } from './place.ts';

/**
 * One path of `skill://`, in each root that has it. Roots share a prefix such as `acme`, but a
 * skill and all that is in it come from one root.
 */
export class Overlay {
  readonly path: string;
  readonly #places: readonly Place[];

  /** At the top, a root that is a skill has a longer path than this, and counts as a child. */
  constructor(path: string, places: readonly Place[]) {
    this.path = path;
    this.#places = places;
  }

  /** The place that is served at this path: the first that is a skill, or else the first folder. */
  async place(): Promise<Place | undefined> {
    const places = await this.#settled();
    return places.find((place) => place.path === this.path);
  }

  async child(name: string): Promise<Overlay | undefined> {
    const found: Place[] = [];
    for (const place of await this.#settled()) {
      const child = place.path === this.path ? await place.child(name) : place;
      if (child?.name === name) found.push(child);
    }
    return found[0] && new Overlay(found[0].path, found);
  }

  /** By name. */
  async children(): Promise<Overlay[]> {
    const byPath = new Map<string, Place[]>();
    for (const place of await this.#settled()) {
      for (const child of place.path === this.path ? await place.children() : [place]) {
        byPath.set(child.path, [...(byPath.get(child.path) ?? []), child]);
      }
    }
    return [...byPath]
      .sort(([one], [other]) => (one < other ? -1 : 1))
      .map(([path, places]) => new Overlay(path, places));
  }

  async #settled(): Promise<readonly Place[]> {
    if (this.#places.length === 1 || this.path === '') return this.#places;
    const folders = this.#places.filter(({ entry }) => entry.isFolder);
    for (const folder of folders) {
      if (!(await folder.skillFile())) continue;
      for (const other of folders.filter(({ hostPath }) => hostPath !== folder.hostPath)) {
        other.report(
          `is left out: ${folder.hostPath} has a ${SKILL_FILE} at the same path, ${this.path}`,
        );
      }
      return [folder];
    }
    return folders;
  }
}
