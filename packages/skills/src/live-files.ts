import type { WatchContext } from '@mcp-resources/server';
import { type Access, type Guard, guardsOf } from './access.ts';
import { Catalog } from './catalog.ts';
import type { Roots } from './roots.ts';

/** Tells the subscribers of a file, and applies the `allow` option for the server. */
export class LiveFiles {
  readonly #roots: Roots;
  /** By watched path: its guards when it was last served. A skill that has gone cannot be judged anew. */
  readonly #lastGuards = new Map<string, { watches: number; guards?: readonly Guard[] }>();

  constructor(roots: Roots) {
    this.#roots = roots;
  }

  /** What is not served is refused too, or a denied skill could be told from a missing one. */
  async allows(path: string, access: Access): Promise<boolean> {
    const place = await new Catalog(this.#roots).placeAt(path);
    const guards = place && (await guardsOf(place));
    if (guards?.length && guards.every(({ frontmatter }) => frontmatter)) {
      return access.passes(guards);
    }
    if (await new Catalog(this.#roots, access).children(path)) return true;
    const last = this.#lastGuards.get(path)?.guards;
    return last !== undefined && access.passes(last);
  }

  /** Each root is watched, since any of them may come to serve the path. */
  async watch(path: string, context: WatchContext): Promise<void> {
    const last = this.#lastGuards.get(path) ?? { watches: 0 };
    this.#lastGuards.set(path, last);
    last.watches++;
    context.onStop?.(() => {
      if (--last.watches === 0) this.#lastGuards.delete(path);
    });

    let isServed = false;
    const look = async () => {
      const place = await new Catalog(this.#roots).find(path);
      if (place) last.guards = await guardsOf(place);
      isServed = place !== undefined;
    };
    const changed = async () => {
      const wasServed = isServed;
      await look();
      if (wasServed || isServed) context.notify();
    };
    let turn = look();
    await turn;
    const notify = () => {
      turn = turn.then(changed).catch(context.report);
    };
    // Spreading the context would make its signal, which is most of a subscription's memory.
    const relayed: WatchContext = Object.create(context, { notify: { value: notify } });
    for (const top of await this.#roots.tops()) {
      if (top.path !== '' && !`${path}/`.startsWith(`${top.path}/`)) continue;
      const inRoot = top.path === '' ? path : path.slice(top.path.length + 1);
      await top.root.folder.watch(inRoot, relayed);
    }
  }
}
