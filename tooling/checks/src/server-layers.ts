import { readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import { filesUnder, ROOT } from './workspace.ts';

const SOURCE = join(ROOT, 'packages/server/src');

/** The folders of the server, from the top. The files beside them, which only wire, come first. */
const FOLDERS = [
  '',
  'endpoint',
  'sessions',
  'rpc',
  'eras',
  'live',
  'features',
  'dispatch',
  'backplane',
  'base',
];

/** The files that each file of the server imports, for types too, by their paths within its source. */
export type Imports = ReadonlyMap<string, readonly string[]>;

export function serverImports(): Imports {
  const nameOf = (file: string) => relative(SOURCE, file).replaceAll(sep, '/');
  const files = filesUnder(SOURCE, /(?<!\.test|\.test-d|\.fixture)\.ts$/);
  return new Map(
    files.map((file) => [
      nameOf(file),
      ts
        .preProcessFile(readFileSync(file, 'utf8'), true, true)
        .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
        .map(({ fileName }) => nameOf(resolve(dirname(file), fileName))),
    ]),
  );
}

/** Each import that points up the folders, each file outside them, and each cycle. */
export function serverFaults(imports: Imports): string[] {
  const layerOf = (file: string) => FOLDERS.indexOf(/^(.*?)\//.exec(file)?.[1] ?? '');
  const faults: string[] = [];
  const finished = new Set<string>();

  const visit = (file: string, way: readonly string[]): void => {
    if (way.includes(file))
      faults.push(`cycle: ${[...way.slice(way.indexOf(file)), file].join(' > ')}`);
    if (way.includes(file) || finished.has(file)) return;
    if (layerOf(file) < 0) faults.push(`${file} is in no layer`);
    for (const imported of imports.get(file) ?? []) {
      if (layerOf(imported) < layerOf(file)) faults.push(`${file} imports ${imported}, above it`);
      visit(imported, [...way, file]);
    }
    finished.add(file);
  };

  for (const file of imports.keys()) visit(file, []);
  return faults;
}
