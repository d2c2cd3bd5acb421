import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ServeFlags } from '../flags.ts';
import { UsageError } from '../messages.ts';
import { absolute, expandHome, type NamedPath } from '../paths.ts';
import type { ConverterFor } from './documents.ts';
import { AbsentError, pathForModel, type Source } from './source.ts';

export function folderSource(
  { name, path }: NamedPath,
  flags: ServeFlags,
  converterFor: ConverterFor,
): Source {
  const root = absolute(path);
  const uri = fileUri(name);
  const { include = [], exclude = [], reveal = [] } = flags;
  if (name !== undefined)
    for (const glob of [...include, ...exclude, ...reveal]) refuseName(glob, name);

  return {
    name: name ?? basename(root),
    uri,
    label: `the folder ${root}`,
    about: `the folder ${pathForModel(root, flags)} at ${uri}`,
    leftOut: [
      ...(flags.dotfiles ? [] : [reveal.length > 0 ? 'most dotfiles' : 'dotfiles']),
      'key and credential files',
      ...(flags.gitignore === false ? [] : ['what Git ignores']),
      ...(include.length + exclude.length > 0 ? ['files that the owner has excluded'] : []),
    ],
    async open() {
      if (!existsSync(root))
        throw new AbsentError(`Cannot serve "${path}": there is no such folder or file`);
      const { directory } = await import('@mcp-resources/files');
      const convert = await converterFor(root, uri);
      // The path as typed, by which `directory` knows a glob that starts with it.
      const options = { ...choiceOf(flags), ...readingOf(flags), convert };
      const files = directory(expandHome(path), options);
      return (scope) => scope.resource(`${uri}{+path}`, { ...files, name: name ?? files.name });
    },
  };
}

export function fileUri(name: string | undefined): string {
  return name === undefined ? 'file:///' : `file:///${encodeURIComponent(name)}/`;
}

/** The options of `directory` that choose its files. */
export function choiceOf({ include, exclude, reveal, dotfiles, gitignore }: ServeFlags) {
  return { include, exclude, reveal, dotfiles, gitignore };
}

/** The options of `directory` that say how files are read, for a folder and a single file alike. */
export function readingOf({ maxFileSize, encoding, poll }: ServeFlags) {
  return { maxFileSize, encoding, poll };
}

/** `code/secrets`, as read off a URI, would hide nothing. */
function refuseName(glob: string, name: string): void {
  const [first, next] = glob.normalize().split('/');
  if (!next || first?.toLowerCase() !== name.toLowerCase()) return;
  throw new UsageError(
    `Globs start inside each folder, so leave "${first}/" out of "${glob}". For a subfolder of that name, write "./${glob}".`,
  );
}
