import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import type { ServeFlags } from '../flags.ts';
import { UsageError } from '../messages.ts';
import { absolute, type NamedPath, parsePaths } from '../paths.ts';
import { databaseOptions, describeDatabase, withFlags } from './database.ts';
import { AbsentError, pathForModel, type Source } from './source.ts';

const HEADER = 'SQLite format 3\0';

/** Reads the arguments of `serve`. Beside a glob, a database may be what a shell has made of `*.db`. */
export function parseArguments(texts: readonly string[], flags: ServeFlags): NamedPath[] {
  const hasGlob = Boolean(flags.exclude ?? flags.include ?? flags.reveal);
  return parsePaths(texts, (path) => !hasGlob && hasHeader(absolute(path)));
}

/** The arguments that are SQLite files, whatever their names, and those of `--sqlite`. */
export function sqliteArguments(paths: readonly NamedPath[], flags: ServeFlags): NamedPath[] {
  const flagged = (flags.sqlite ?? []).flatMap((text) => parsePaths([text]));
  return [...paths.filter(({ path }) => hasHeader(absolute(path))), ...flagged];
}

/** The name is the scheme of its URIs. */
export function sqliteSource({ name = 'db', path }: NamedPath, flags: ServeFlags): Source {
  if (!/^[a-z][a-z\d-]*$/i.test(name))
    throw new UsageError(
      `A database's name has letters, digits and hyphens alone, unlike "${name}"`,
    );
  const file = absolute(path);
  const scheme = name.toLowerCase();

  return {
    ...describeDatabase(scheme, `the SQLite database ${pathForModel(file, flags)}`, flags),
    name: scheme === 'db' ? parse(file).name : scheme,
    label: `the SQLite database ${file}`,
    async open() {
      if (!existsSync(file)) throw new AbsentError(`Cannot serve "${path}": there is no such file`);
      const { sqlite } = await import('@mcp-resources/sqlite');
      return sqlite(file, databaseOptions(scheme, flags)).catch((error: Error) => {
        throw new Error(withFlags(error.message));
      });
    },
  };
}

function hasHeader(file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const start = Buffer.alloc(HEADER.length);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return start.toString() === HEADER;
}
