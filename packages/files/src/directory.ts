import { dirname } from 'node:path';
import { type Completer, defineSource, type SourceDefinition } from '@mcp-resources/server';
import { completePath } from './complete.ts';
import { listFiles } from './list.ts';
import { type DirectoryOptions, settle } from './options.ts';
import { readPath, readPathRange } from './read.ts';
import { realValuesAt } from './rules.ts';
import { partsOf } from './shared-parts.ts';

type Source = SourceDefinition<'{+path}', Record<never, never>>;

/** A resource definition for a template with a `path`. Spread it to replace or add any field. */
export type DirectoryDefinition = Required<
  Pick<Source, 'name' | 'description' | 'read' | 'list' | 'watch' | 'watchList' | 'checkTemplate'>
> &
  Pick<
    Source,
    'search' | 'readRange' | 'realParams' | 'searchPatterns' | 'localRoots' | 'convert'
  > & {
    readonly complete: { readonly path?: Completer };
  };

/**
 * A folder as resources that can be listed, read, completed and subscribed to. Nothing outside it
 * is served. A `root` that is a file is served alone. Throws if it is neither, or an option is wrong.
 *
 * @example
 * server.resource('file:///{+path}', directory('./docs', { exclude: ['drafts'] }));
 */
export function directory(root: string | URL, options: DirectoryOptions = {}): DirectoryDefinition {
  const { convert, ...rest } = options;
  const settings = settle(root, rest);
  const { newTree, live, search } = partsOf(settings);

  return defineSource<DirectoryDefinition>({
    name: 'Files',
    description:
      'A file by its path. A folder, or the empty path for the top one, gives its entries.',
    read: ({ path }, context) => readPath(newTree(), path, settings, context),
    readRange: ({ path }, context) => readPathRange(newTree(), path, settings, context),
    search,
    searchPatterns: true,
    localRoots: [settings.only ? dirname(settings.given) : settings.given, settings.root],
    realParams: ({ path }) => realValuesAt(newTree(), path),
    list: (context) => listFiles(newTree(), context),
    complete: { path: (typed, context) => completePath(newTree(), typed, context) },
    watch: async ({ path }, context) => (await live()).watch(path, context),
    watchList: async (context) => (await live()).watchList(context),
    checkTemplate,
    convert,
  });
}

/** Throws unless any path, with no other value, makes a URI that leads back to it. */
const checkTemplate: DirectoryDefinition['checkTemplate'] = (template, match) => {
  const uri = template.expand({ path: 'a/b' });
  const fits =
    match === 'prefix'
      ? /^[^{]*\{\+?path\}$/.test(String(template))
      : uri.includes('a/b') && template.match(uri)?.path === 'a/b';
  if (!fits || template.variables.some(({ maxLength }) => maxLength !== undefined)) {
    throw new TypeError(
      `directory() cannot serve ${template}. It needs a variable "path" that can span "/", and no other that is required, as in file:///{+path}`,
    );
  }
};
