import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import type { ServeFlags } from '../flags.ts';
import { absolute, type NamedPath } from '../paths.ts';
import { fileUri, readingOf } from './folder.ts';
import { pathForModel, type Source } from './source.ts';

/** One file, and nothing beside it. It was asked for by name, so no default hides it. */
export function fileSource({ name, path }: NamedPath, flags: ServeFlags): Source {
  const file = realpathSync(absolute(path));
  const uri = fileUri(name) + encodeURIComponent(basename(file));

  return {
    name: name ?? basename(file),
    uri,
    label: `the file ${file}`,
    about: `the file ${pathForModel(file, flags)} at ${uri}`,
    leftOut: [],
    async open() {
      const { directory } = await import('@mcp-resources/files');
      const files = directory(file, { exclude: flags.exclude, ...(await readingOf(flags)) });
      return (scope) =>
        scope.resource(`${fileUri(name)}{+path}`, { ...files, name: name ?? files.name });
    },
  };
}
