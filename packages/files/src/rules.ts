import type { Entry } from './tree.ts';

/** The server's access rules, as a handler's context offers them. */
interface Rules {
  allows?(values: { path: string }): Promise<boolean>;
}

/** The values that name an entry where it really is, if its own path does not. */
export function realValuesOf({ path, realPath, isFolder }: Entry): { path: string } | undefined {
  if (realPath === path) return undefined;
  return { path: isFolder && realPath !== '' ? `${realPath}/` : realPath };
}

/** The server judges where a link leads, but it may have changed since. This judges what was found. */
export async function mayFollow(entry: Entry, rules: Rules | undefined): Promise<boolean> {
  const real = realValuesOf(entry);
  return (real && (await rules?.allows?.(real))) ?? true;
}
