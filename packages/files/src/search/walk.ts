import { opendir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { SearchContext, SearchQuery } from '@mcp-resources/server';
import { skipUnreachable } from '../faults.ts';
import type { Settings } from '../options.ts';
import { childOf, leadsTo, parentOf } from '../paths.ts';
import type { Entry, Tree } from '../tree.ts';
import { extensionOf, NEVER_TEXT } from './binary.ts';
import { argumentsFor, recordsOf, ripgrep } from './ripgrep.ts';

/** A file whose bytes match. Nothing has yet checked that it is served, or that it is text. */
export interface Candidate {
  readonly path: string;
  readonly count?: number;
  /** Absent for a file with a NUL in it, of which ripgrep tells no more than that it matches. */
  readonly tally?: Map<string, number>;
}

type Context = SearchContext<{ path: string }>;

/** How many entries near the top are looked at for some to skip, such as `node_modules`. */
const MOST_LOOKED_AT = 3000;
/** Windows takes 32,767 characters for a whole command. */
const MOST_GLOB_LENGTH = 15_000;
const NEEDS_NO_ESCAPE = /^[\p{L}\p{N}_.@+/-]+$/u;
const BINARY_NOTICE = /^(.*): binary file matches \(/;
const MOST_TALLIED = 1000;

/** Runs of ripgrep over the files that a search wants. */
export class Walk {
  readonly #top: Entry;
  readonly #cwd: string;
  readonly #args: readonly string[];
  readonly #settings: Settings;
  readonly #context: Context;

  private constructor(
    tree: Tree,
    top: Entry,
    args: string[],
    settings: Settings,
    context: Context,
  ) {
    this.#top = top;
    this.#cwd = tree.hostPath(top);
    this.#args = args;
    this.#settings = settings;
    this.#context = context;
  }

  /** Gives nothing if the prefix names no folder that is served. */
  static async of(tree: Tree, settings: Settings, context: Context): Promise<Walk | undefined> {
    const { startsWith, glob } = context;
    const start = startsWith.path ?? '';
    const top = await tree.find(parentOf(start));
    if (!top?.isFolder) return undefined;
    if (settings.only !== undefined) {
      return new Walk(tree, top, [`./${settings.only}`], settings, context);
    }
    const skipped = await globsToSkip(tree, top, start).catch(skipUnreachable);
    if (!skipped) return undefined;
    if (settings.hidesAllDotNames) skipped.push('.*');
    // Ripgrep's own idea of what to ignore is off, as it differs from ours. Of its globs, the last wins.
    const args = [
      '--no-ignore',
      '--hidden',
      ...(glob ? [`--glob=${anyCase(glob)}`, `--glob=**/${anyCase(glob)}/**`] : []),
      ...skipped.map((each) => `--glob=!${each}`),
      '.',
    ];
    return new Walk(tree, top, args, settings, context);
  }

  /** The paths that pass a test. */
  async paths(test: (path: string) => boolean): Promise<string[]> {
    const paths: string[] = [];
    for await (const records of this.#run(['--files', '--threads=1'], '\0')) {
      for (const record of records) {
        const path = this.#pathOf(record);
        if (test(path)) paths.push(path);
      }
    }
    return paths;
  }

  /** The files whose bytes match, in no order. */
  async *candidates(query: SearchQuery): AsyncGenerator<Candidate> {
    const { encodings, encodingOf } = this.#settings;
    for (const encoding of encodings) {
      // `--binary` goes on after a NUL. Unlike `--text`, it never holds a run of them as one line.
      const args = ['--binary', '--with-filename', ...argumentsFor(query, encoding)];
      args.push(`--type-add=binary:*.{${NEVER_TEXT.join()}}`, '--type-not=binary');
      for await (const candidate of this.#matching(args)) {
        const { path } = candidate;
        const realPath = childOf(
          this.#top.realPath,
          path.slice(this.#top.path.length).replace(/^\//, ''),
        );
        if (encodingOf(realPath) === encoding && !NEVER_TEXT.includes(extensionOf(path)))
          yield candidate;
      }
    }
  }

  async *#matching(args: readonly string[]): AsyncGenerator<Candidate> {
    const { detail } = this.#context;
    if (detail === 'tally') return yield* this.#tallies(args);
    const runs =
      detail === 'count'
        ? this.#run([...args, '--count'], '\n')
        : this.#run([...args, '--files-with-matches'], '\0');
    for await (const records of runs) {
      for (const [name = '', count] of records.map((record) => record.split('\0'))) {
        yield { path: this.#pathOf(name), count: count ? Number(count) : undefined };
      }
    }
  }

  /** The output is a file's name and a NUL, a line for each match, and an empty line. */
  async *#tallies(args: readonly string[]): AsyncGenerator<Candidate> {
    let file: Required<Omit<Candidate, 'count'>> | undefined;
    for await (const lines of this.#run([...args, '--only-matching', '--heading'], '\n')) {
      for (const line of lines) {
        const nameEnd = line.indexOf('\0');
        const binary = line.endsWith(')') ? BINARY_NOTICE.exec(line)?.[1] : undefined;
        if (binary !== undefined) {
          file = undefined;
          yield { path: this.#pathOf(binary) };
        } else if (nameEnd >= 0) {
          file = { path: this.#pathOf(line.slice(0, nameEnd)), tally: new Map() };
        }
        if (!file) continue;
        const match = line.slice(nameEnd + 1).trimEnd();
        const count = file.tally.get(match) ?? 0;
        if (match === '') {
          yield file;
          file = undefined;
        } else if (count > 0 || file.tally.size < MOST_TALLIED) file.tally.set(match, count + 1);
      }
    }
    if (file) yield file;
  }

  #run(args: readonly string[], end: string): AsyncGenerator<string[]> {
    const run = { signal: this.#context.signal, cwd: this.#cwd };
    return recordsOf(ripgrep([...args, ...this.#args], 'utf8', run), end);
  }

  #pathOf(name: string): string {
    return childOf(this.#top.path, name.slice('./'.length).replaceAll(sep, '/'));
  }
}

/** Ripgrep's `--iglob` would win over every `--glob`, and so bring back what is skipped. */
function anyCase(glob: string): string {
  return glob.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
}

/** Globs for entries that can give no hit. They only save time, so they need not be complete. */
async function globsToSkip(tree: Tree, top: Entry, start: string): Promise<string[]> {
  const globs: string[] = [];
  let length = 0;
  let lookedAt = 0;
  const folders = [''];
  for (const folder of folders) {
    const opening = opendir(join(tree.hostPath(top), folder), { bufferSize: 256 });
    const dirents = await (folder === '' ? opening : opening.catch(skipUnreachable));
    for await (const dirent of dirents ?? []) {
      if (++lookedAt > MOST_LOOKED_AT || length > MOST_GLOB_LENGTH) return globs;
      const path = childOf(folder, dirent.name);
      const isWanted =
        leadsTo(childOf(top.path, path), start) &&
        tree.shows(childOf(top.realPath, path), dirent.isDirectory());
      if (isWanted && dirent.isDirectory()) folders.push(path);
      if (isWanted || !NEEDS_NO_ESCAPE.test(path)) continue;
      globs.push(`/${path}`);
      length += ` --glob=!/${path}`.length;
    }
  }
  return globs;
}
