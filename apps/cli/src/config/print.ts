import { existsSync } from 'node:fs';
import type { ServeFlags } from '../flags.ts';
import { nameOf } from '../introduction.ts';
import { say, warn } from '../messages.ts';
import { absolute } from '../paths.ts';
import { sourcesOf } from '../sources/all.ts';
import { parseArguments } from '../sources/sqlite.ts';
import { FORMS } from './clients.ts';
import { launchOf, remoteOf, type TypedFlag } from './launch.ts';

/** Prints what to paste into a client, and on standard error where it goes. It opens no source. */
export function printConfig(
  args: readonly string[],
  typed: readonly TypedFlag[],
  flags: ServeFlags,
): void {
  const paths = parseArguments(args, flags);
  const name = keyFor(nameOf(sourcesOf(paths, flags), flags));
  const server = flags.http === undefined ? launchOf(paths, typed, flags) : remoteOf(flags);
  const form = FORMS[flags.printConfig ?? 'json'];

  for (const path of [...paths.map(({ path }) => path), ...(flags.skills ?? [])].map(absolute)) {
    if (!existsSync(path)) warn(`There is nothing at ${path}.`);
  }
  say([form.place, ...server.secrets.map(form.supply)].join(' '));
  console.log(form.write(name, server));
}

/** Clients put this before each tool's name, where only these characters may stand, and few of them. */
function keyFor(name: string): string {
  const words = name.normalize('NFD').replace(/\p{M}/gu, '').match(/\w+/g);
  return words?.join('-').slice(0, 32) ?? 'resources';
}
