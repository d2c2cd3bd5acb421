import { existsSync } from 'node:fs';
import type { SearchQuery } from '@mcp-resources/server';
import { skipUnreachable } from '../faults.ts';
import { openFile } from '../open-file.ts';
import type { Settings } from '../options.ts';
import type { Entry, Tree } from '../tree.ts';
import { isText } from './binary.ts';
import { argumentsFor, ripgrep } from './ripgrep.ts';

export interface Line {
  readonly file: Entry;
  readonly found: { readonly line: number; readonly text: string; readonly column: number };
}

// With one thread, files come in the order in which they were named.
const FORMAT = [
  '--threads=1',
  '--with-filename',
  '--line-number',
  '--column',
  '--no-heading',
  '--text',
];
const OUTPUT_LINE = /^([^\0]+)\0(\d+):(\d+):(.*)$/s;
/** How many bytes of a line are kept on each side of where its match starts. */
const AROUND = 800;
const HAS_DESCRIPTOR_PATHS =
  ['linux', 'darwin'].includes(process.platform) && existsSync('/dev/fd');

/**
 * The lines that match, file by file, in files of one encoding. Ripgrep is handed the files as we opened them, so no link that
 * appears meanwhile can lead it elsewhere. Windows has no way to do that, and gets their paths.
 */
export async function* matchingLines(
  tree: Tree,
  files: readonly Entry[],
  query: SearchQuery,
  settings: Settings,
  signal: AbortSignal,
): AsyncGenerator<Line> {
  if (!files[0]) return;
  const encoding = settings.encodingOf(files[0].realPath);
  const handles = [];
  const byArgument = new Map<string, Entry>();
  try {
    for (const file of files) {
      const opened = await openFile(tree, file).catch(skipUnreachable);
      if (!opened) continue;
      const descriptor = 2 + handles.push(opened.handle);
      if (!(await isText(opened, encoding))) continue;
      byArgument.set(HAS_DESCRIPTOR_PATHS ? `/dev/fd/${descriptor}` : tree.hostPath(file), file);
    }
    if (byArgument.size === 0) return;

    const args = [...FORMAT, ...argumentsFor(query, encoding), ...byArgument.keys()];
    const descriptors = HAS_DESCRIPTOR_PATHS ? handles.map(({ fd }) => fd) : [];
    // Columns count bytes, so the output is first read as one character for each.
    for await (const bytes of shortLines(ripgrep(args, 'latin1', { signal, descriptors }))) {
      const [, argument = '', line, column, text = ''] = OUTPUT_LINE.exec(bytes) ?? [];
      const file = byArgument.get(decode(argument));
      if (!file) continue;
      const before = decode(text.slice(0, Number(column) - 1));
      yield { file, found: { line: Number(line), text: decode(text), column: before.length + 1 } };
    }
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}

function decode(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

/** A line may be as long as its file, so it is shortened as it comes in. */
async function* shortLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  for await (const piece of pieces) {
    const lines = (rest + piece).split('\n').map(shorten);
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

function shorten(output: string): string {
  const [, argument, line, column, text] = OUTPUT_LINE.exec(output) ?? [];
  if (text === undefined || text.length <= 2 * AROUND) return output;
  const dropped = Math.min(Math.max(Number(column) - AROUND, 0), text.length);
  const kept = text.slice(dropped, dropped + 2 * AROUND);
  return `${argument}\0${line}:${Number(column) - dropped}:${kept}`;
}
