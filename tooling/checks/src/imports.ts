import { readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import { filesUnder } from './workspace.ts';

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

/** The files that each file in a folder imports, for types too, by their paths within it. */
export type Imports = ReadonlyMap<string, readonly string[]>;

export function importsIn(source: string): Imports {
  const nameOf = (file: string) => relative(source, file).replaceAll(sep, '/');
  const files = filesUnder(source, /(?<!\.test|\.test-d|\.fixture)\.ts$/);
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

export function cycles(imports: Imports): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  const visit = (file: string, way: readonly string[]): void => {
    if (way.includes(file)) found.push([...way.slice(way.indexOf(file)), file].join(' > '));
    if (way.includes(file) || finished.has(file)) return;
    for (const imported of imports.get(file) ?? []) visit(imported, [...way, file]);
    finished.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  return found;
}

/** Each import that points up the server's folders, and each file outside them. */
export function serverFaults(imports: Imports): string[] {
  const layerOf = (file: string) => FOLDERS.indexOf(/^(.*?)\//.exec(file)?.[1] ?? '');
  return [...imports].flatMap(([file, imported]) => [
    ...(layerOf(file) < 0 ? [`${file} is in no layer`] : []),
    ...imported
      .filter((other) => layerOf(other) < layerOf(file))
      .map((other) => `${file} imports ${other}, above it`),
  ]);
}
