import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { ServeFlags } from '../flags.ts';
import { absolute, type NamedPath } from '../paths.ts';
import type { ConverterFor } from './documents.ts';
import { fileUri, readingOf } from './folder.ts';
import { pathForModel, type Source } from './source.ts';

/** One file, and nothing beside it. It was asked for by name, so no default hides it. */
export function fileSource(
  { name, path }: NamedPath,
  flags: ServeFlags,
  converterFor: ConverterFor,
): Source {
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
      const convert = await converterFor(dirname(file), fileUri(name));
      const files = directory(file, { exclude: flags.exclude, ...readingOf(flags), convert });
      return (scope) =>
        scope.resource(`${fileUri(name)}{+path}`, { ...files, name: name ?? files.name });
    },
  };
}
