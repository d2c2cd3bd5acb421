import { statSync } from 'node:fs';
import { checkCombination } from '../combinations.ts';
import type { ServeFlags } from '../flags.ts';
import { UsageError } from '../messages.ts';
import { absolute, type NamedPath } from '../paths.ts';
import { type ConverterFor, converters } from './documents.ts';
import { fileSource } from './file.ts';
import { folderSource } from './folder.ts';
import { postgresArguments, postgresSource } from './postgres.ts';
import { skillsSource } from './skills.ts';
import type { Source } from './source.ts';
import { sqliteArguments, sqliteSource } from './sqlite.ts';

/** What the arguments and flags name. Nothing is opened yet. */
export function sourcesOf(paths: readonly NamedPath[], flags: ServeFlags): Source[] {
  const databases = postgresArguments(paths, flags);
  const sqlite = sqliteArguments(paths, flags);
  const files = paths.filter((path) => !sqlite.includes(path));
  checkCombination({ paths: files.length, databases: databases.length + sqlite.length }, flags);
  const served = [...files.map(({ path }) => path), ...(flags.skills ?? [])].map(absolute);
  const converterFor = converters(served, flags);
  const sources = [
    ...files.map((path) => pathSource(path, flags, converterFor)),
    ...(flags.skills ? [skillsSource(flags.skills, flags)] : []),
    ...databases.map((database) => postgresSource(database, flags)),
    ...sqlite.map((file) => sqliteSource(file, flags)),
  ];
  const clash = sources.find(
    ({ uri }, index) => sources.findIndex((one) => one.uri === uri) < index,
  );
  if (clash) throw new UsageError(`Two sources would be at ${clash.uri}. Name each, as in shop=…`);
  return sources;
}

function pathSource(named: NamedPath, flags: ServeFlags, converterFor: ConverterFor): Source {
  const isFile = statSync(absolute(named.path), { throwIfNoEntry: false })?.isFile();
  return (isFile ? fileSource : folderSource)(named, flags, converterFor);
}
