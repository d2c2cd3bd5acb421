import { posix } from 'node:path';
import mime from 'mime';

export const FOLDER_TYPE = 'inode/directory';
const ANY_BYTES = 'application/octet-stream';

// The registry lacks these extensions, or gives them to other formats: `.ts` is a video there.
const LANGUAGES: Record<string, string> = {
  'text/javascript': 'cjs',
  'text/x-typescript': 'ts tsx mts cts',
  'text/x-c': 'hpp hxx ipp tpp cppm ixx ino cu cuh',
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
  'text/x-php': 'php phtml',
  'text/x-python': 'py pyi pyw pyx pxd',
  'text/x-rst': 'rst',
  'text/x-ruby': 'rb rbs ru rake gemspec erb',
  'text/x-rust': 'rs',
  'text/x-scala': 'scala sc sbt',
  'text/x-shellscript': 'sh bash zsh fish csh ksh',
  'text/x-sql': 'sql',
  'text/x-swift': 'swift',
  'text/vnd.graphviz': 'dot',
  'text/vnd.mermaid': 'mmd',
  'text/x-tex': 'tex latex bib sty',
  'text/plain': `ac adb adoc ads am astro awk bat bazel bicep bzl cabal cbl cfg cmake cmd cob cr
    cshtml csproj cue d dist dockerfile dts dtsi eex ejs elm env f95 frag fs fsx gd gleam glsl gql
    gradle graphql groovy haml hcl heex hlsl hx j2 jinja jl jsonc jsonl jsonnet jsp liquid lock m
    m4 mk ml mli mm mod ndjson nim nix njk org po pot prisma properties proto ps1 psd1 psm1 pub
    pug purs r razor rego res rmd sln sml sol st sum sv svelte tcl tf tfvars thrift tmpl tpl twig v vb
    vbs vert vhd vhdl vim vue wat zig`,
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
  const type = sourceType ?? mime.getType(extension) ?? ANY_BYTES;
  return type === ANY_BYTES && (isText ?? extension === '') ? 'text/plain' : type;
}

/** Whether a text such as `.pem` is an extension in the registry, and so hardly a whole name. */
export function isKnownExtension(text: string): boolean {
  return /^\.\w+$/.test(text) && (mime.getType(text) ?? ANY_BYTES) !== ANY_BYTES;
}
