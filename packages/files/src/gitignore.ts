import { IgnorePatterns } from './ignore-patterns.ts';

/** One file of rules. A path is relative to it with `offset` characters cut and `prefix` put first. */
interface Layer {
  readonly offset: number;
  readonly prefix: string;
  readonly patterns: IgnorePatterns;
}

/** The files of rules that hold in a folder. An earlier one overrules a later one. */
export type IgnoreRules = readonly Layer[];

/** Whether the rules of a folder ignore one of its entries. */
export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const layer of rules) {
    const { ignored, unignored } = layer.patterns.test(relativeTo(layer, path, isFolder));
    if (ignored || unignored) return ignored;
  }
  return false;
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
