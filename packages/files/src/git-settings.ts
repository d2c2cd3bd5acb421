import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { realPathOfSync } from './real-path.ts';

/** A line of Git's settings: a section with its subsection, a name and its value, or both. */
const SETTING =
  /^[ \t]*(?:\[([\w.-]+)(?:[ \t]+"(.*?)")?\][ \t]*)?(?:(\w+)[ \t]*=[ \t]*"?([^"#;\r\n]*[^"#;\s]))?/gm;

interface Setting {
  /** In lower case, and without the subsection, as in `remote.url`. */
  readonly key: string;
  readonly subsection: string;
  readonly value: string;
}

/** A repository's `.git`, and the one that it shares with its worktrees. */
export interface GitFolders {
  readonly own: string;
  readonly shared: string;
}

/** The file of the user's own ignore rules for a repository. It may be relative to the top. */
export function findExcludesFile(
  { own, shared }: GitFolders,
  read: (file: string) => string | undefined,
): string {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = process.env;
  const home = join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const usual = [join(home, 'config'), join(homedir(), '.gitconfig')];
  const files = [
    GIT_CONFIG_SYSTEM || '/etc/gitconfig',
    ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual),
    join(shared, 'config'),
    join(own, 'config.worktree'),
  ];

  const holds = (condition: string, file: string): boolean => {
    const [, kind, pattern = ''] = /^(hasconfig:remote\.\*\.url|[^:]*):(.+)/.exec(condition) ?? [];
    if (kind === 'gitdir' || kind === 'gitdir/i')
      return isGitdir(own, pattern, file, kind === 'gitdir/i');
    if (kind === 'onbranch') {
      const branch = read(join(own, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
      return branch !== undefined && matches(branch, pattern.replace(/\/$/, '/**'));
    }
    if (kind !== 'hasconfig:remote.*.url') return false;
    const settings = parse(read(join(shared, 'config')));
    return settings.some(({ key, value }) => key === 'remote.url' && matches(value, pattern));
  };

  const namedIn = (file: string, via: readonly string[] = []): string[] =>
    parse(via.includes(file) ? '' : read(file)).flatMap(({ key, subsection, value }) => {
      if (key === 'core.excludesfile') return withHome(value);
      const includes =
        key === 'include.path' || (key === 'includeif.path' && holds(subsection, file));
      return includes ? namedIn(resolve(dirname(file), withHome(value)), [...via, file]) : [];
    });
  return files.flatMap((file) => namedIn(file)).at(-1) ?? join(home, 'ignore');
}

function parse(text = ''): Setting[] {
  let [section, subsection] = ['', ''];
  return [...text.matchAll(SETTING)].map(([, header, quoted = '', name, value = '']) => {
    if (header) [section, subsection] = [header, quoted.replace(/\\(.)/g, '$1')];
    return { key: `${section}.${name}`.toLowerCase(), subsection, value };
  });
}

function withHome(path: string): string {
  return path.replace(/^~(?=\/)/, () => homedir());
}

/** Whether a `gitdir:` pattern in a file of settings means this `.git`. Both may go through links. */
function isGitdir(gitdir: string, pattern: string, file: string, nocase: boolean): boolean {
  const glob = pattern.replace(/\/$/, '/**');
  const path = realPath(gitdir);
  if (!/^[~.]\//.test(glob) && !isAbsolute(glob)) return matches(path, `**/${glob}`, nocase);
  const [start = ''] = /^[^*?[\\]*\//.exec(glob) ?? [];
  const folder = realPath(resolve(dirname(realPath(file)), withHome(start))).replace(/\/?$/, '/');
  return matches(path, folder.replace(/[*?[\]\\]/g, '\\$&') + glob.slice(start.length), nocase);
}

function realPath(path: string): string {
  return (existsSync(path) ? realPathOfSync(path) : path).replaceAll(sep, '/');
}

/** Git's globs have no groups, choices or negation. */
function matches(text: string, glob: string, nocase = false): boolean {
  const plain = glob.replace(/\\.|^!|[(){}|+"]/g, (mark) =>
    mark.length === 1 ? `\\${mark}` : mark,
  );
  const syntax = { dot: true, posix: true, strictSlashes: true, windows: false, nocase };
  return picomatch.isMatch(text, plain, syntax);
}
