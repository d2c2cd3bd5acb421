import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { ServeFlags } from '../flags.ts';
import { absolute, type NamedPath } from '../paths.ts';
import { fileUri, readingOf } from './folder.ts';
import { pathForModel, type Source } from './source.ts';

/** One file, and nothing beside it. It was asked for by name, so no default hides it. */
export function fileSource({ name, path }: NamedPath, flags: ServeFlags): Source {
  const file = realpathSync(absolute(path));
  const fileName = basename(file).normalize();
  const uri = fileUri(name) + encodeURIComponent(fileName);

  return {
    name: name ?? fileName,
    uri,
    label: `the file ${file}`,
    about: `the file ${pathForModel(file, flags)} at ${uri}`,
    leftOut: [],
    async open() {
      const { directory } = await import('@mcp-resources/files');
      // The glob keeps lists and watches out of the rest of the folder. Only the rule is exact.
      const include = [`/${fileName.replace(/[^\w.-]/g, '?')}`];
      const choice = { include, exclude: flags.exclude, dotfiles: true, gitignore: false };
      const files = directory(dirname(file), { ...choice, ...(await readingOf(flags)) });
      return (scope) =>
        scope.resource(`${fileUri(name)}{+path}`, {
          ...files,
          name: name ?? fileName,
          description: `The file ${fileName}.`,
          allowInstance: ({ params }) => params.path.normalize() === fileName,
        });
    },
  };
}
