import ignore, { type Ignore } from 'ignore';

// Git's own default on each platform's usual file system.
const OPTIONS = { ignorecase: process.platform === 'darwin' || process.platform === 'win32' };
const TEXTS_KEPT = 1000;
const ANSWERS_KEPT = 1000;

/** Plain text that ends inside a name, stars that end the name, and the rest. */
const STARS_AFTER_TEXT = /^(?![!#])\/?([^*?[\\]*[^*?[\\/])\*\*+(?:\/\*\*+)*(\/.*| *)$/;

// To Git 2.56, `d**/ab` is `d*/ab`. To Git 2.39 it also names `dab` and `dx/y/ab`. Rules are added
// for those, so that what either ignores is hidden.
function withOlderMeaning(line: string): string[] {
  const [, start, rest = ''] = STARS_AFTER_TEXT.exec(line) ?? [];
  if (start === undefined || !/\/./.test(line.trimEnd())) return [line];
  const shallow = rest.trimEnd().length > 1 ? rest.slice(1) : `*${rest}`;
  return [line, `/${start}${shallow}`, `/${start}*/**${rest}`];
}

/** The patterns of one `.gitignore`, for paths that are relative to it. */
class IgnorePatterns {
  static readonly #byText = new Map<string, IgnorePatterns>();
  #ignore: Ignore;
  #answers = 0;

  private constructor(patterns: Ignore) {
    this.#ignore = patterns;
  }

  /** Compiling costs far more than a read, so requests share what was compiled. */
  static parse(text: string): IgnorePatterns {
    const known = IgnorePatterns.#byText.get(text);
    if (known) return known;
    // A lone CR ends lines only where nothing else does: `Icon\r` is a real name on macOS.
    const lines = text.includes('\n') ? text : text.replaceAll('\r', '\n');
    const all = lines.normalize().split(/\r?\n/).flatMap(withOlderMeaning);
    const patterns = new IgnorePatterns(ignore(OPTIONS).add(all));
    if (IgnorePatterns.#byText.size === TEXTS_KEPT) IgnorePatterns.#byText.clear();
    IgnorePatterns.#byText.set(text, patterns);
    return patterns;
  }

  test(path: string): ReturnType<Ignore['test']> {
    // `ignore` remembers every answer for ever. A copy shares the patterns, and starts afresh.
    if (++this.#answers % ANSWERS_KEPT === 0) this.#ignore = this.#copy();
    return this.#ignore.test(path);
  }

  followedBy(line: string): IgnorePatterns {
    return new IgnorePatterns(this.#copy().add(line));
  }

  #copy(): Ignore {
    return ignore(OPTIONS).add(this.#ignore);
  }
}

/** One file of rules. A path is relative to it with `offset` characters cut and `prefix` put first. */
interface Layer {
  readonly offset: number;
  readonly prefix: string;
  readonly patterns: IgnorePatterns;
}

/** The files of rules that hold in a folder. An earlier one overrules a later one. */
export type IgnoreRules = readonly Layer[];

/** The rule by which a folder's rules ignore one of its entries, if they do. */
export function ignoringRule(
  rules: IgnoreRules,
  path: string,
  isFolder: boolean,
): string | undefined {
  for (const layer of rules) {
    const { ignored, unignored, rule } = layer.patterns.test(relativeTo(layer, path, isFolder));
    if (ignored || unignored) return ignored ? rule?.pattern : undefined;
  }
  return undefined;
}

/**
 * The rules inside a folder that the `outer` rules do not ignore, given its own `.gitignore` and,
 * at the top of a repository, its `.git/info/exclude`.
 */
export function rulesInside(
  folder: string,
  outer: IgnoreRules,
  gitignore?: string,
  exclude?: string,
): IgnoreRules {
  const inherited = folder === '' ? outer : outer.map((layer) => readmit(layer, folder));
  return [...parse(folder, gitignore), ...inherited, ...parse(folder, exclude)];
}

/** The rules inside a folder, for paths that start there. */
export function seenFrom(folder: string, rules: IgnoreRules): IgnoreRules {
  if (folder === '') return rules;
  return rules.map((layer) => ({ ...layer, offset: 0, prefix: relativeTo(layer, folder, true) }));
}

function parse(folder: string, text: string | undefined): IgnoreRules {
  if (!text) return [];
  const offset = folder === '' ? 0 : folder.normalize().length + 1;
  return [{ offset, prefix: '', patterns: IgnorePatterns.parse(text) }];
}

/** Where an inner file overruled this one about a folder, it must not hide all that is inside. */
function readmit(layer: Layer, folder: string): Layer {
  const relative = relativeTo(layer, folder, true);
  if (!layer.patterns.test(relative).ignored) return layer;
  const anyFolderThatDeep = relative.replace(/[^/]+/g, '*');
  return { ...layer, patterns: layer.patterns.followedBy(`!/${anyFolderThatDeep}`) };
}

function relativeTo({ offset, prefix }: Layer, path: string, isFolder: boolean): string {
  return prefix + path.normalize().slice(offset) + (isFolder ? '/' : '');
}
