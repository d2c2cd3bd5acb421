import { opendir } from 'node:fs/promises';
import { type Content, json, type ReadContext, ResourceError } from '@mcp-resources/server';
import { describeAll } from './describe.ts';
import { mayFollow } from './rules.ts';
import type { Entry, Tree } from './tree.ts';

type Context = ReadContext<{ path: string }>;

// Many more would pass the 10 MiB at which the official clients drop a stdio connection.
const MOST_ENTRIES = 25_000;
/** About what an entry takes in JSON, beside its name, which also stands percent-encoded in its URI. */
const ENTRY_BYTES = 150;

/** A folder's entries, as JSON. */
export async function readFolder(tree: Tree, folder: Entry, context: Context): Promise<Content> {
  await context.reserve(await estimate(tree, folder));
  const entries: Entry[] = [];
  for await (const entry of tree.children(folder)) {
    if ((await isShown(entry, context)) && entries.push(entry) > MOST_ENTRIES) {
      throw new ResourceError(
        `${context.uri} is too large to read: it has over ${MOST_ENTRIES} entries. List its files instead.`,
      );
    }
  }
  const nameStart = folder.path === '' ? 0 : folder.path.length + 1;
  const described = await describeAll(tree, entries, context.signal);
  return json(
    described.map(({ path, ...facts }) => ({
      name: path.slice(nameStart),
      uri: context.uriFor({ path }),
      ...facts,
    })),
  );
}

/** The answer's size, found without keeping the names: many reads may be waiting for their turn. */
async function estimate(tree: Tree, folder: Entry): Promise<number> {
  let bytes = 0;
  let count = 0;
  for await (const { name } of await opendir(tree.hostPath(folder), { bufferSize: 256 })) {
    bytes += ENTRY_BYTES + folder.path.length + 4 * Buffer.byteLength(name);
    if (++count === MOST_ENTRIES) break;
  }
  return bytes;
}

/** The server's access rules hold for a folder's entries too. It makes no link to what they hide. */
function isShown(entry: Entry, context: Context): Promise<boolean> {
  const uri = context.uriFor({ path: entry.isFolder ? `${entry.path}/` : entry.path });
  return context.link(uri).then(
    () => mayFollow(entry, context),
    () => false,
  );
}
