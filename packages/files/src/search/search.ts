import type { SearchContext, SearchHit, SearchQuery } from '@mcp-resources/server';
import { cursorAt, pathIn } from '../cursor.ts';
import { skipUnreachable } from '../faults.ts';
import { mediaTypeOf } from '../media-types.ts';
import type { Settings } from '../options.ts';
import { withFile } from '../read.ts';
import { mayFollow } from '../rules.ts';
import type { Entry, Tree } from '../tree.ts';
import { extensionOf, isDocument, isText } from './binary.ts';
import { enter } from './lanes.ts';
import { matchingLines } from './matching-lines.ts';
import { type Candidate, Walk } from './walk.ts';

type Values = { path: string };
type Hit = SearchHit<Values>;

/** How many files are open for one run of ripgrep. */
const BATCH = 48;

/** The files whose paths or lines match, and the documents, in which the server looks for itself. */
export async function* searchFiles(
  newTree: () => Tree,
  settings: Settings,
  query: SearchQuery,
  context: SearchContext<Values>,
): AsyncGenerator<Hit> {
  const { startsWith, glob, signal } = context;
  const leave = await enter(JSON.stringify([settings.root, startsWith.path, glob]), signal);
  try {
    const tree = newTree();
    const walk = await Walk.of(tree, settings, context);
    if (!walk) return;
    const search = new FolderSearch(tree, walk, settings, query, context);
    yield* context.detail === 'tally' ? search.asTheyCome() : search.byPath();
  } finally {
    leave();
  }
}

class FolderSearch {
  readonly #tree: Tree;
  readonly #settings: Settings;
  readonly #query: SearchQuery;
  readonly #context: SearchContext<Values>;
  readonly #candidates: AsyncIterable<Candidate>;
  /** The documents, and the paths that match. */
  readonly #named: Promise<string[]>;
  readonly #types = new Map<string, string>();

  constructor(
    tree: Tree,
    walk: Walk,
    settings: Settings,
    query: SearchQuery,
    context: SearchContext<Values>,
  ) {
    this.#tree = tree;
    this.#settings = settings;
    this.#query = query;
    this.#context = context;
    this.#candidates = walk.candidates(query);
    this.#named = walk.paths((path) => query.matches(path) || this.#isDocument(path));
    // It runs beside the search of contents, and may fail before it is awaited.
    this.#named.catch(() => {});
  }

  /** A ranking needs no order, and can use what has come when its time is up. */
  async *asTheyCome(): AsyncGenerator<Hit> {
    for await (const { path, tally } of this.#candidates) {
      const file = this.#isDocument(path) ? undefined : await this.#find(path);
      if (file && (tally || (await this.#isText(file)))) yield { params: { path }, tally };
    }
    for (const path of await this.#named) {
      if (await this.#find(path)) yield* this.#hitsByName(path);
    }
  }

  async *byPath(): AsyncGenerator<Hit> {
    const counts = new Map<string, number | undefined>();
    for await (const { path, count } of this.#candidates) {
      if (!this.#isDocument(path)) counts.set(path, count);
    }
    const from = pathIn(this.#context.cursor) ?? '';
    const paths = [...new Set([...(await this.#named), ...counts.keys()])];

    for await (const files of this.#inBatches(paths.filter((path) => path >= from).sort())) {
      const searched = files.filter(({ path }) => counts.has(path) && !counts.get(path));
      const { signal } = this.#context;
      const lines = matchingLines(this.#tree, searched, this.#query, this.#settings, signal);
      try {
        let next = await lines.next();
        for (const file of files) {
          const hit = hitAt(file.path);
          const count = counts.get(file.path);
          yield* this.#hitsByName(file.path);
          if (count && (await this.#isText(file))) yield { ...hit, count };
          for (; next.value?.file === file; next = await lines.next()) {
            yield { ...hit, ...next.value.found };
          }
        }
      } finally {
        await lines.return(undefined);
      }
    }
  }

  #hitsByName(path: string): Hit[] {
    return [
      ...(this.#query.matches(path) ? [{ ...hitAt(path), text: path }] : []),
      ...(this.#isDocument(path) ? [hitAt(path)] : []),
    ];
  }

  /** One run of ripgrep reads one encoding. */
  async *#inBatches(paths: readonly string[]): AsyncGenerator<Entry[]> {
    const { encodingOf } = this.#settings;
    const batch: Entry[] = [];
    for (const path of paths) {
      const file = await this.#find(path);
      if (!file) continue;
      if (batch[0] && encodingOf(batch[0].realPath) !== encodingOf(file.realPath))
        yield batch.splice(0);
      if (batch.push(file) === BATCH) yield batch.splice(0);
    }
    yield batch;
  }

  /** The file at a path, if it is served, and allowed to the caller. */
  async #find(path: string): Promise<Entry | undefined> {
    const context = this.#context;
    context.signal.throwIfAborted();
    if (!(await context.allows({ path }))) return undefined;
    const file = await this.#tree.find(path);
    return file && !file.isFolder && (await mayFollow(file, context)) ? file : undefined;
  }

  #isText(file: Entry): Promise<boolean | undefined> {
    const encoding = this.#settings.encodingOf(file.realPath);
    return withFile(this.#tree, file, (opened) => isText(opened, encoding)).catch(skipUnreachable);
  }

  /** A tree may have a million paths, and has few extensions. */
  #isDocument(path: string): boolean {
    const extension = extensionOf(path);
    if (isDocument(extension)) return true;
    const type = this.#types.get(extension) ?? mediaTypeOf(path);
    this.#types.set(extension, type);
    return this.#context.converts({ path }, type);
  }
}

function hitAt(path: string): Hit {
  return { params: { path }, cursor: cursorAt(path) };
}
