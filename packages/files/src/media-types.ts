import { posix } from 'node:path';
import mime from 'mime';

export const FOLDER_TYPE = 'inode/directory';

// The registry lacks these extensions, or gives them to other formats: `.ts` is a video there.
const LANGUAGES: Record<string, string> = {
  'text/javascript': 'cjs',
  'text/x-typescript': 'ts tsx mts cts',
  'text/x-c': 'hpp hxx ino cu',
  'text/x-clojure': 'clj cljs cljc edn',
  'text/x-csharp': 'cs csx',
  'text/x-dart': 'dart',
  'text/x-diff': 'diff patch',
  'text/x-elixir': 'ex exs',
  'text/x-erlang': 'erl hrl',
  'text/x-go': 'go',
  'text/x-haskell': 'hs',
  'text/x-kotlin': 'kt kts',
  'text/x-lisp': 'lisp el scm rkt',
  'text/x-perl': 'pl pm',
  'text/x-php': 'php',
  'text/x-python': 'py pyi pyx',
  'text/x-rst': 'rst',
  'text/x-ruby': 'rb rake gemspec erb',
  'text/x-rust': 'rs',
  'text/x-scala': 'scala sc sbt',
  'text/x-shellscript': 'sh bash zsh fish csh',
  'text/x-sql': 'sql',
  'text/x-swift': 'swift',
  'text/x-tex': 'tex latex bib sty',
  'text/plain': `adoc astro bat bzl cfg cmake cmd cr d elm env fs fsx gql gradle graphql groovy hcl
    jl lock m mk ml mli mm mod nim nix org prisma properties proto ps1 psm1 r sol sum sv svelte tcl
    tf tfvars v vb vhdl vim vue zig`,
};

const SOURCE_TYPES = new Map<string, string>(
  Object.entries(LANGUAGES).flatMap(([type, extensions]) =>
    extensions.split(/\s+/).map((extension) => [`.${extension}`, type] as const),
  ),
);

/**
 * A file's MIME type. Lists do not open files, so without `isText` the name alone decides, and one
 * with no extension, like `Makefile`, counts as text.
 */
export function mediaTypeOf(path: string, isText?: boolean): string {
  const extension = posix.extname(path).toLowerCase();
  const sourceType = isText === false ? undefined : SOURCE_TYPES.get(extension);
  const fallback = (isText ?? extension === '') ? 'text/plain' : 'application/octet-stream';
  return sourceType ?? mime.getType(extension) ?? fallback;
}
