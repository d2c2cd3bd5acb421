import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { unescape as decodePath } from 'node:querystring';
import type { Converter } from '@mcp-resources/server';
import type { ServeFlags } from '../flags.ts';

/** The converter for the files under a folder, whose URIs start with `uri`. */
export type ConverterFor = (folder: string, uri: string) => Promise<Converter | undefined>;

const HTML = /\.x?html?$/i;

/** All that is served shares one converter, and so its workers and its cache. */
export function converters(served: readonly string[], flags: ServeFlags): ConverterFor {
  let shared: Converter | undefined;
  return async (folder, uri) => {
    if (flags.documents === false || flags.agent === false) return undefined;
    const { documents } = await import('@mcp-resources/documents');
    const cacheDir = flags.cache === false ? undefined : cacheOutside(served);
    shared ??= documents({ cacheDir, html: flags.html });
    const { accepts, convert } = shared;
    if (flags.html) return shared;
    // In a repository, HTML is code that someone may edit by its line numbers.
    const isSource = (file: string) =>
      HTML.test(file) && isInRepository(join(folder, decodePath(file.slice(uri.length))));
    return { accepts: (resource) => accepts(resource) && !isSource(resource.uri), convert };
  };
}

function isInRepository(path: string): boolean {
  const parent = dirname(path);
  return parent !== path && (existsSync(join(parent, '.git')) || isInRepository(parent));
}

/** The cache holds the text of files that are hidden, or that other runs serve, so it is never served. */
function cacheOutside(served: readonly string[]): string | undefined {
  const top = userCacheFolder();
  // The dot hides it from another run that serves the home folder.
  const cache = top && join(top, 'mcp-resources', '.documents');
  return cache && !served.some((path) => holds(path, cache)) ? cache : undefined;
}

function userCacheFolder(): string | undefined {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const named = [XDG_CACHE_HOME, LOCALAPPDATA].find((path) => path && isAbsolute(path));
  try {
    return named ?? join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  } catch {
    // A container's user may have no home.
    return undefined;
  }
}

function holds(folder: string, path: string): boolean {
  const way = relative(realPathOf(folder), realPathOf(path));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Also of a path whose end does not exist yet. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}
