import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { ErrorCode, ResourceError, type SearchQuery } from '@mcp-resources/server';
import { rgPath } from '@vscode/ripgrep';

// With `--no-messages` a file that cannot be read is passed over, and only a fatal fault is told.
const ALWAYS = ['--no-config', '--no-messages', '--no-mmap', '--null'];

const TOKEN = /\\Q(.*?)(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}|\{/gs;

export interface Run {
  readonly signal: AbortSignal;
  readonly cwd?: string;
  /** Open files, which become its descriptors from 3 on. */
  readonly descriptors?: readonly number[];
}

/** Ripgrep's output in pieces. It ends when the caller stops reading. */
export async function* ripgrep(
  args: readonly string[],
  encoding: BufferEncoding,
  { signal, cwd, descriptors = [] }: Run,
): AsyncGenerator<string> {
  signal.throwIfAborted();
  const child = spawn(rgPath, [...ALWAYS, ...args], {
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
    if (/regex|pattern contains/.test(complaint)) {
      const message = `The regular expression is not valid. Without regex, a query is plain text.\n${complaint.replace(/^rg: /, '')}`;
      throw new ResourceError(message, { code: ErrorCode.InvalidParams });
    }
    if (complaint || killedBy) throw new Error(`ripgrep failed: ${complaint || killedBy}`);
  } finally {
    child.kill();
  }
}

/** The arguments that say what to look for. Each pattern is joined to its flag, so none is taken for one. */
export function argumentsFor({ text, regex, ignoreCase }: SearchQuery, encoding: string): string[] {
  const forms = new Set([text, text.normalize('NFC'), text.normalize('NFD')]);
  return [
    regex ? '--crlf' : '--fixed-strings',
    ignoreCase ? '--ignore-case' : '--case-sensitive',
    // By default it reads UTF-8 at full speed, and UTF-16 by its byte order mark.
    `--encoding=${encoding === 'utf-8' ? 'auto' : encoding}`,
    ...[...(regex ? [inRipgrepSyntax(text)] : forms)].map((form) => `--regexp=${form}`),
  ];
}

/** RE2 takes `\Q…\E`, `\<`, `\>` and a `{` that starts no count as plain text. Ripgrep does not. */
function inRipgrepSyntax(pattern: string): string {
  return pattern.replace(TOKEN, (token, quoted?: string) => {
    if (quoted !== undefined) return quoted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return token === '{' ? '\\{' : token.replace(/^\\(?=[<>])/, '');
  });
}
