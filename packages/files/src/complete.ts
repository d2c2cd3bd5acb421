import type { CompleteContext } from '@mcp-resources/server';
import { skipUnreachable } from './faults.ts';
import { nameOf } from './paths.ts';
import { mayFollow } from './rules.ts';
import type { Tree } from './tree.ts';

/** Completes the last segment, whatever its case and accents. A folder ends in `/`, to go on from. */
export async function completePath(
  tree: Tree,
  typed: string,
  context: CompleteContext,
): Promise<string[]> {
  const start = nameOf(typed);
  const folderPath = typed.slice(0, typed.length - start.length);
  const folder = await tree.find(folderPath);
  if (!folder) return [];

  const wanted = fold(start);
  const values: string[] = [];
  try {
    for await (const entry of tree.children(folder)) {
      const name = nameOf(entry.path);
      if (fold(name).startsWith(wanted) && (await mayFollow(entry, context))) {
        values.push(folderPath + name + (entry.isFolder ? '/' : ''));
      }
    }
  } catch (error) {
    skipUnreachable(error);
  }
  return values;
}

function fold(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}
