import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { access, constants } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { ErrorCode, ResourceError, type SearchQuery } from '@mcp-resources/server';
import { inRipgrepSyntax } from './pattern.ts';

// With `--no-messages` a file that cannot be read is passed over, and only a fatal fault is told.
const ALWAYS = ['--no-config', '--no-messages', '--no-mmap', '--null'];

export interface Run {
  readonly signal: AbortSignal;
  readonly cwd?: string;
  /** Open files, which become its descriptors from 3 on. */
  readonly descriptors?: readonly number[];
}

let located: string | undefined;

/** The path of ripgrep's binary. Throws, with what to do about it, if there is none. */
export async function locateRipgrep(): Promise<string> {
  try {
    if (located) return located;
    const { rgPath } = await import('@vscode/ripgrep');
    await access(rgPath, constants.X_OK);
    located = rgPath;
    return rgPath;
  } catch (cause) {
    throw new ResourceError(
      `Files cannot be searched, because ripgrep is missing or cannot be run. Install @vscode/ripgrep-${process.platform}-${process.arch}, or install again on this machine with optional dependencies.`,
      { cause },
    );
  }
}

/** Ripgrep's output in pieces. It ends when the caller stops reading. */
export async function* ripgrep(
  args: readonly string[],
  encoding: BufferEncoding,
  { signal, cwd, descriptors = [] }: Run,
): AsyncGenerator<string> {
  const command = await locateRipgrep();
  signal.throwIfAborted();
  const child = spawn(command, [...ALWAYS, ...args], {
    cwd,
    signal,
    stdio: ['ignore', 'pipe', 'pipe', ...descriptors],
    windowsHide: true,
  });
  const { stdout, stderr } = child;
  const ended = Promise.all([once(child, 'close'), stderr ? text(stderr) : '']);
  // It may fail while its output is still being read.
  ended.catch(() => {});
  try {
    if (stdout) yield* stdout.setEncoding(encoding);
    const [[, killedBy], complaint] = await ended;
    if (/regex/.test(complaint)) {
      const message = `Files cannot be searched for this regular expression: ${complaint.trim().split('\n').at(-1)}`;
      throw new ResourceError(message, { code: ErrorCode.InvalidParams });
    }
    if (complaint || killedBy) throw new Error(`ripgrep failed: ${complaint || killedBy}`);
  } finally {
    child.kill();
  }
}

/** Output in runs of whole records, each of which ends with `end`. */
export async function* recordsOf(
  pieces: AsyncIterable<string>,
  end: string,
): AsyncGenerator<string[]> {
  let rest = '';
  for await (const piece of pieces) {
    const records = (rest + piece).split(end);
    rest = records.pop() ?? '';
    yield records;
  }
}

/** The arguments that say what to look for. Each pattern is joined to its flag, so none is taken for one. */
export function argumentsFor({ text, regex, ignoreCase }: SearchQuery, encoding: string): string[] {
  const forms = new Set([text, text.normalize('NFC'), text.normalize('NFD')]);
  return [
    regex ? '--crlf' : '--fixed-strings',
    ignoreCase ? '--ignore-case' : '--case-sensitive',
    // `auto` reads UTF-8 at full speed, but `.` would not match a stray byte. A byte order mark always wins.
    `--encoding=${encoding === 'utf-8' && !(regex && /[.^]|\\[WSDP]/.test(text)) ? 'auto' : encoding}`,
    ...[...(regex ? [inRipgrepSyntax(text)] : forms)].map((form) => `--regexp=${form}`),
  ];
}
