import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { UsageError } from './messages.ts';

/** An argument of `serve`. With a name, its files are under `file:///<name>/`. */
export interface NamedPath {
  readonly name?: string;
  readonly path: string;
}

const NAMED = /^([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)=(.*)$/su;

/** Reads one path, or any number of `name=path`. Those that `isApart` picks need no name. */
export function parsePaths(
  texts: readonly string[],
  isApart = (_path: string) => false,
): NamedPath[] {
  if (texts.some((text) => /^postgres(?:ql)?:\/\//i.test(text))) {
    throw new UsageError('The URL of a database goes after --postgres');
  }
  const folders = texts.map((text): NamedPath => {
    const [, name, path = text] = NAMED.exec(text) ?? [];
    if (texts.length === 1 && existsSync(text)) return { path: text };
    return { name: name?.normalize(), path };
  });

  // Naming them unasked would serve what a shell has made of an unquoted --exclude.
  const together = folders.filter(({ path }) => !isApart(path));
  if (together.length > 1 && together.some(({ name }) => name === undefined)) {
    throw new UsageError(
      `too many arguments. Put quotes around a glob, or give each folder a name: serve ${withNames(folders)}`,
    );
  }
  const names = folders.map(({ name }) => name?.toLowerCase());
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new UsageError(`Two folders have the name "${repeated}"`);
  return folders;
}

export function absolute(path: string): string {
  // An unset variable must not serve the working directory.
  if (path === '') throw new UsageError('Name the folder to serve. The working directory is "."');
  return resolve(expandHome(path));
}

/** A client's config file passes through no shell that would do this. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** The arguments to type instead, with a name of its own for each folder. */
function withNames(folders: readonly NamedPath[]): string {
  const taken = new Set(folders.map(({ name }) => name?.toLowerCase()));
  const nameFor = (path: string) => {
    const words = basename(absolute(path)).match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu);
    const stem = words?.join('-').toLowerCase() ?? 'files';
    let name = stem;
    for (let count = 2; taken.has(name); count++) name = `${stem}${count}`;
    taken.add(name);
    return name;
  };
  return folders.map(({ name, path }) => `${name ?? nameFor(path)}=${quote(path)}`).join(' ');
}

/** A word for a POSIX shell. */
export function quote(text: string): string {
  return /^[\p{L}\p{N}_~./:=-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
