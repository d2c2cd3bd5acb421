import type { SearchContext, SearchHit, SearchQuery } from '@mcp-resources/server';
import { cursorAt, pathIn } from '../cursor.ts';
import type { Settings } from '../options.ts';
import { mayFollow } from '../rules.ts';
import type { Entry, Tree } from '../tree.ts';
import { findCandidates } from './candidates.ts';
import { matchingLines } from './matching-lines.ts';

type Values = { path: string };

/** How many files are open for one run of ripgrep. */
const BATCH = 48;
/** Ripgrep uses every core, so more searches at once would only take more memory and descriptors. */
const AT_ONCE = 4;

let running = 0;
const waiting: (() => void)[] = [];

/** The files whose paths or lines match, by path. */
export async function* searchFiles(
  newTree: () => Tree,
  settings: Settings,
  query: SearchQuery,
  context: SearchContext<Values>,
): AsyncGenerator<SearchHit<Values>> {
  if (running < AT_ONCE) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    yield* search(newTree(), settings, query, context);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

async function* search(
  tree: Tree,
  settings: Settings,
  query: SearchQuery,
  context: SearchContext<Values>,
): AsyncGenerator<SearchHit<Values>> {
  const { signal, startsWith } = context;
  signal.throwIfAborted();
  const from = pathIn(context.cursor) ?? '';
  const { byName, byContent } = await findCandidates(
    tree,
    settings,
    query,
    startsWith.path ?? '',
    signal,
  );
  const paths = [...new Set([...byName, ...byContent])].filter((path) => path >= from).sort();

  for await (const files of inBatches(tree, paths, context)) {
    const searched = files.filter(({ path }) => byContent.has(path));
    const lines = matchingLines(tree, searched, query, settings, signal);
    try {
      let next = await lines.next();
      for (const file of files) {
        const hit = { params: { path: file.path }, cursor: cursorAt(file.path) };
        if (byName.has(file.path)) yield { ...hit, text: file.path };
        for (; next.value?.file === file; next = await lines.next()) {
          yield { ...hit, line: next.value.line, text: next.value.text };
        }
      }
    } finally {
      await lines.return(undefined);
    }
  }
}

/** Those of the paths that are files, served, and allowed to the caller. */
async function* inBatches(
  tree: Tree,
  paths: readonly string[],
  context: SearchContext<Values>,
): AsyncGenerator<Entry[]> {
  const batch: Entry[] = [];
  for (const path of paths) {
    context.signal.throwIfAborted();
    if (!(await context.allows({ path }))) continue;
    const file = await tree.find(path);
    if (!file || file.isFolder || !(await mayFollow(file, context))) continue;
    if (batch.push(file) === BATCH) yield batch.splice(0);
  }
  yield batch;
}
