import { type DirectoryDefinition, directory } from '@mcp-resources/files';
import type { ServeFlags } from './flags.ts';
import { expandHome, type Folder } from './folders.ts';
import { UsageError } from './messages.ts';

/** Each folder's definition, by its template. */
export function openFolders(
  folders: readonly Folder[],
  flags: ServeFlags,
): Map<`${string}{+path}`, DirectoryDefinition> {
  const { include, exclude, dotfiles, gitignore, maxFileSize, encoding } = flags;
  const options = { include, exclude, dotfiles, gitignore, maxFileSize, encoding };
  return new Map(
    folders.map(({ name, path }) => {
      const files = directory(expandHome(path), options);
      if (name === undefined) return ['file:///{+path}', files];
      for (const glob of [...(include ?? []), ...(exclude ?? [])]) refuseName(glob, name);
      return [`file:///${encodeURIComponent(name)}/{+path}`, { ...files, name }];
    }),
  );
}

/** `code/secrets`, as read off a URI, would hide nothing. */
function refuseName(glob: string, name: string): void {
  const [first, next] = glob.normalize().split('/');
  if (!next || first?.toLowerCase() !== name.toLowerCase()) return;
  throw new UsageError(
    `Globs start inside each folder, so leave "${first}/" out of "${glob}". For a subfolder of that name, write "./${glob}".`,
  );
}
