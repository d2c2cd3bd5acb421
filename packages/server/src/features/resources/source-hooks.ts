import type { SearchQuery, Source } from '@mcp-resources/model-tools';
import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import { isPlainObject } from '../../base/json.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import type { Redact } from '../../dispatch/redact.ts';

/** What `search` gets beside the query. */
export interface SearchContext<Values = Record<string, unknown>> {
  /** A hit's `cursor`. It has been through the client's hands, so treat it as input. */
  readonly cursor: string | undefined;
  /** How the wanted values of a variable start, where that is known. Using it only saves work. */
  readonly startsWith: Readonly<Record<string, string | undefined>>;
  /** A glob, such as `*.py`, that some name in each wanted path fits in any case. Using it only saves work. */
  readonly glob: string | undefined;
  /** What is needed of an instance: its lines, or only a hit with their `count` or `tally`. Lines always do. */
  readonly detail: 'lines' | 'count' | 'tally';
  /** Whether the definition's `convert` takes such an instance. Its bytes then say nothing of its text. */
  converts(this: void, values: Values, mimeType: string): boolean;
  /** Whether a hit with these values would be shown. Asking only saves work. */
  allows(this: void, values: Values): Promise<boolean>;
  /** The caller. */
  readonly auth: Auth | undefined;
  /** Aborts when the result is full or the search is out of time, and as for any request. */
  readonly signal: AbortSignal;
}

/** An instance that matches, by `uri` or by `params`. */
export type SearchHit<Values = Record<string, unknown>> = (
  | { readonly uri: string }
  | { readonly params: Values }
) & {
  /** The line that matches, or without `line` a name or description. Default: the server reads the resource and finds the lines. */
  readonly text?: string;
  /** The line's number, from 1. */
  readonly line?: number;
  /** Where in `text` the match starts, from 1, for a line that was cut short. */
  readonly column?: number;
  /** How many lines match, where `context.detail` asks for that. */
  readonly count?: number;
  /** Each text that matches and how often, where `context.detail` asks for that. */
  readonly tally?: ReadonlyMap<string, number>;
  /** Where a later search can start, to give the hits that have this cursor and all after them. */
  readonly cursor?: string;
};

/** Some of a resource's bytes. */
export interface ByteRange {
  /** Those that were asked for, or fewer where the content ends. */
  readonly bytes: Uint8Array;
  /** The size of the whole content. */
  readonly size: number;
  /** Changes with the content, like an ETag. With it, `convert` need not read a document twice. */
  readonly version?: string | undefined;
  /** Default: the resource's. */
  readonly mimeType?: string;
  /** Of text with no byte order mark, by any label that `TextDecoder` knows. Default: `utf-8`. */
  readonly encoding?: string;
}

/** The handlers through which `search_resources` and `read_resource` reach content without `read`. */
export interface SourceHooks<Params, Values> {
  /** Finds instances by their names and contents, in the same order each time. */
  readonly search?: (
    query: SearchQuery,
    context: SearchContext<Values>,
  ) => Awaitable<Iterable<SearchHit<Values>>> | AsyncIterable<SearchHit<Values>>;
  /** Says that `search` takes regular expressions too. Without it, the server reads the instances for those. */
  readonly searchPatterns?: boolean;
  /** The paths on this machine that the empty path stands for, so that a model may give absolute ones. */
  readonly localRoots?: readonly string[];
  /**
   * Gives the bytes from `start` to just before `end`, so that a part needs no whole read. `undefined`
   * leaves it to `read`, and `'folder'` shows what is listed below the URI.
   */
  readonly readRange?: (
    params: Params,
    context: ReadContext<Values> & { readonly start: number; readonly end: number },
  ) => Awaitable<ByteRange | 'folder' | undefined>;
}

type AnyFunction = (...args: never[]) => unknown;
export type Hooked = { readonly read: AnyFunction; readonly searchPatterns?: boolean } & {
  readonly [Name in HookName]?: AnyFunction;
};
type HookName = (typeof HOOKS)[number];

const HOOKS = ['search', 'readRange'] as const;
// In the global registry, so that a second copy of this package honours them.
const READ = /* @__PURE__ */ Symbol.for('mcp-resources.read');
const PATTERNS = /* @__PURE__ */ Symbol.for('mcp-resources.patterns');

/**
 * A copy of a definition, whose hooks count only beside this `read`, and whose `searchPatterns` holds
 * only for this `search`. An instance of a class cannot be spread, and needs no ties.
 */
export function tieHooks(definition: Hooked): Hooked {
  if (!isPlainObject(definition)) return definition;
  const { searchPatterns, ...source }: Hooked = definition;
  for (const name of HOOKS) {
    const hook = source[name];
    if (!hook || READ in hook) continue;
    const ties = { [READ]: source.read, [PATTERNS]: searchPatterns };
    Object.assign(source, { [name]: Object.assign(hook.bind(source), ties) });
  }
  return source;
}

/** A definition's hook, unless it came with another `read`. */
export function hookOf<Definition extends Hooked, Name extends HookName>(
  definition: Definition,
  name: Name,
): Definition[Name] | undefined {
  const hook = definition[name];
  return hook && READ in hook && hook[READ] !== definition.read ? undefined : hook;
}

/** Whether a definition's contents can be searched: by its hook, or as the documents that it lists. */
export function isSearched(definition: Hooked & { convert?: unknown; list?: unknown }): boolean {
  return Boolean(hookOf(definition, 'search') || (definition.convert && definition.list));
}

/** Under `redact` a source sees no query, since its answer would tell what the hidden text holds. */
export function queriesTakenBy(definition: Hooked, redact: Redact | undefined): Source['takes'] {
  if (redact || !hookOf(definition, 'search')) return 'none';
  const { search, searchPatterns = Object(search)[PATTERNS] === true } = definition;
  return searchPatterns ? 'patterns' : 'text';
}
