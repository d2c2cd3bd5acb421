import type { Entry, Tree } from './tree.ts';

/** The server's access rules, as a handler's context offers them. */
interface Rules {
  allows(values: { path: string }): Promise<boolean>;
}

/** The values that name an entry where it really is, if its own path does not. */
function realValuesOf({ path, realPath, isFolder }: Entry): { path: string } | undefined {
  if (realPath === path) return undefined;
  return { path: isFolder && realPath !== '' ? `${realPath}/` : realPath };
}

/** The same for any path. Behind a link, one that is absent must be as hidden as one that is there. */
export async function realValuesAt(
  tree: Tree,
  path: string,
): Promise<{ path: string } | undefined> {
  const entry = await tree.find(path);
  if (entry) return realValuesOf(entry);
  const place = await tree.placeFor(path);
  return place === path ? undefined : { path: place };
}

/** The server judges where a link leads, but it may have changed since. This judges what was found. */
export async function mayFollow(entry: Entry, rules: Rules): Promise<boolean> {
  const real = realValuesOf(entry);
  return !real || rules.allows(real);
}
