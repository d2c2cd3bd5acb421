import type { WatchContext } from '@mcp-resources/server';
import { type Access, type Guard, guardsOf } from './access.ts';
import { Catalog } from './catalog.ts';
import type { Place, Root } from './place.ts';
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
    context.onStop(() => {
      if (--last.watches === 0) this.#lastGuards.delete(path);
    });

    const watched = new Set<Root>();
    const watchIn = async (top: Place) => {
      if (watched.has(top.root)) return;
      watched.add(top.root);
      const inRoot = top.path === '' ? path : path.slice(top.path.length + 1);
      await top.root.folder.watch(inRoot, relayTo(context, notify));
    };
    let servedFrom: Root | undefined;
    const look = async () => {
      const nearest = await new Catalog(this.#roots).nearest(path);
      if (nearest) await watchIn(nearest.top);
      const place = await new Catalog(this.#roots).find(path);
      servedFrom = place?.root;
      if (place) last.guards = await guardsOf(place);
    };
    const inTurn = (tells: (before: Root | undefined) => boolean) => () => {
      const changed = async () => {
        const before = servedFrom;
        await look();
        if (tells(before)) context.notify();
      };
      turn = turn.then(changed).catch(context.report);
    };
    const notify = inTurn((before) => (before ?? servedFrom) !== undefined);
    let turn = look();
    await turn;

    const isAbsent = servedFrom === undefined;
    const notifyIfMoved = inTurn((before) => before !== servedFrom);
    for (const top of await this.#roots.tops()) {
      if (top.path !== '' && !`${path}/`.startsWith(`${top.path}/`)) continue;
      await watchIn(top);
      // It may come with a link to elsewhere, and the root's watch of the path does not follow that.
      if (isAbsent) await top.root.folder.watchAll(relayTo(context, notifyIfMoved));
    }
  }
}

/** Spreading the context would make its signal, which is most of a subscription's memory. */
function relayTo(context: WatchContext, notify: () => void): WatchContext {
  return Object.create(context, { notify: { value: notify } });
}
