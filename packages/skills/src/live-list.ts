import type { WatchContext } from '@mcp-resources/server';
import { type AccessFor, type Guard, guardsOf } from './access.ts';
import { Catalog } from './catalog.ts';
import type { Root } from './place.ts';
import type { Roots } from './roots.ts';

/** Each served file's digest, or its size if it has none, and whose it is to see, by its path. */
type Snapshot = Map<string, { readonly digest: string; readonly guards: readonly Guard[] }>;

/** Tells list listeners when a manifest changes, but none who is denied all that changed. */
export async function watchManifests(
  roots: Roots,
  accessFor: AccessFor | undefined,
  context: WatchContext,
): Promise<void> {
  const { notify, forCallers, report, signal } = context;
  let before: Snapshot | undefined;
  let isDue = false;
  let turn: Promise<void>;
  const watched = new Set<Root>();

  /** A skill may have been linked in since the last time. */
  async function watchNewRoots(): Promise<void> {
    for (const { root } of await roots.allTops()) {
      if (watched.has(root)) continue;
      watched.add(root);
      await root.folder.watchAll({ ...context, notify: stir });
    }
  }

  async function compare(): Promise<void> {
    isDue = false;
    await watchNewRoots();
    const now = await takeSnapshot(new Catalog(roots, undefined, signal));
    const changes = before ? [...changedIn(before, now), ...changedIn(now, before)] : [];
    before = now;
    if (changes.length === 0) return;
    if (!accessFor) return notify();
    forCallers(async ({ auth }) => {
      const access = accessFor(auth);
      for (const guards of changes) if (await access.passes(guards)) return true;
      return false;
    }).notify();
  }

  /** One comparison runs at a time, and at most one waits. */
  function stir(): void {
    if (isDue) return;
    isDue = true;
    turn = turn.then(compare).catch((error) => void (signal.aborted || report(error)));
  }

  const watching = watchNewRoots();
  turn = watching.catch(() => {});
  stir();
  await watching;
  await turn;
}

async function takeSnapshot(catalog: Catalog): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  for await (const { files } of catalog.skills({ isShallow: true })) {
    for (const { place, size, digest = String(size) } of files) {
      snapshot.set(place.path, { digest, guards: await guardsOf(place) });
    }
  }
  return snapshot;
}

/** The guards of the files in one snapshot that the other lacks, or has with other bytes. */
function changedIn(one: Snapshot, other: Snapshot): (readonly Guard[])[] {
  return [...one]
    .filter(([path, { digest }]) => other.get(path)?.digest !== digest)
    .map(([, { guards }]) => guards);
}
