import { isIPv6 } from 'node:net';
import { InvalidArgumentError } from 'commander';

export const TOKEN_VARIABLE = 'MCP_RESOURCES_TOKEN';
export const POSTGRES_VARIABLE = 'MCP_RESOURCES_POSTGRES_URL';
export const REDIS_VARIABLE = 'MCP_RESOURCES_REDIS_URL';
export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 3000;
export const CLIENTS = ['json', 'vscode', 'claude-code', 'codex'] as const;

/** The flags of `serve`, once parsed. */
export interface ServeFlags {
  readonly include?: string[];
  readonly exclude?: string[];
  readonly reveal?: string[];
  readonly dotfiles?: boolean;
  readonly gitignore?: false | 'repository' | 'folder';
  readonly maxFileSize?: number;
  readonly encoding?: Record<string, string>;
  readonly documents?: boolean;
  readonly html?: 'text' | 'source';
  readonly cache?: boolean;
  readonly poll?: number;
  readonly skills?: string[];
  /** An empty one stands for the URL in the environment. */
  readonly postgres?: string[];
  readonly sqlite?: string[];
  readonly query?: boolean;
  readonly table?: string[];
  readonly hideColumn?: string[];
  readonly showColumn?: string[];
  readonly trustView?: string[];
  readonly live?: boolean;
  readonly listenUrl?: string[];
  readonly agent?: boolean;
  readonly maxChars?: number;
  readonly name?: string;
  readonly instructions?: string;
  readonly printConfig?: (typeof CLIENTS)[number];
  readonly events?: boolean;
  readonly webhooks?: boolean;
  readonly timeout?: number;
  readonly log?: boolean;
  readonly redis?: string;
  readonly http?: number;
  readonly host?: string;
  readonly allowedHost?: string[];
  readonly allowedOrigin?: string[];
  readonly allowUnauthenticated?: boolean;
  readonly explorer: boolean;
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number up to 65535. The folder goes before --http.');
}

/** For `--port`, which people guess, and for which the parser would suggest `--host`. */
export function refusePort(): never {
  throw new InvalidArgumentError('The port goes after --http.');
}

export function parseHost(text: string): string {
  const host = text
    .trim()
    .toLowerCase()
    .replace(/^\[(.*)\]$/, '$1');
  if (isIPv6(host) || /^[\w.-]+$/.test(host)) return host;
  throw new InvalidArgumentError(
    'An address looks like 0.0.0.0 or ::1. The port goes after --http.',
  );
}

export function parseSize(text: string): number {
  const [, amount, prefix, binary] =
    /^(\d+(?:\.\d+)?) *(?:([kmg])(i)?)?b?$/i.exec(text.trim()) ?? [];
  const power = prefix ? 'kmg'.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** power;
  // Without a unit, `1.000` could be a thousand.
  if (!Number.isSafeInteger(Math.round(bytes)) || (!prefix && amount?.includes('.'))) {
    throw new InvalidArgumentError('A size looks like 2048, 500kB, 1.5MB or 10MiB.');
  }
  return Math.round(bytes);
}

export function parseChars(text: string): number {
  const count = /^\d{1,15}$/.test(text.trim()) ? Number(text) : 0;
  if (count >= 1000) return count;
  throw new InvalidArgumentError('A budget is 1000 characters or more, in digits alone.');
}

/** In milliseconds. It needs its unit, since `30` could be meant either way. */
export function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *(ms|s|m|min)$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * (unit === 'ms' ? 1 : unit === 's' ? 1000 : 60_000));
  if (ms >= 1 && ms <= 86_400_000) return ms;
  throw new InvalidArgumentError('A time has a unit, like 500ms, 30s or 2m, and is up to a day.');
}

export function parseText(text: string): string {
  if (text.trim() === '' || text.startsWith('--'))
    throw new InvalidArgumentError('The text is missing.');
  return text.trim();
}

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function collectFolder(folder: string, earlier: string[] = []): string[] {
  if (folder.startsWith('--')) throw new InvalidArgumentError('The folder is missing.');
  return [...earlier, folder];
}

/** `latin1`, or `*.csv=latin1`. The first glob that fits holds, so the one for all files stays last. */
export function collectEncoding(
  text: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const [, glob = '**', label = ''] = /^(?:(.+)=)?(.*)$/s.exec(text) ?? [];
  const { '**': forAll, ...others } = { ...earlier, [glob]: label.trim() };
  return forAll === undefined ? others : { ...others, '**': forAll };
}

/** For tables and columns, whose names may hold spaces, and in double quotes commas too. */
export function collectNames(text: string, earlier: string[] = []): string[] {
  const names = (text.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((name) => name.trim()).filter(Boolean);
  if (names.length === 0 || text.startsWith('--')) {
    throw new InvalidArgumentError('The name is missing.');
  }
  return [...earlier, ...names];
}

/** For a flag that may be repeated. It refuses the slips that would match nothing, and say nothing. */
export function collectGlob(glob: string, earlier: string[] = []): string[] {
  if (glob.startsWith('--')) throw new InvalidArgumentError('The glob is missing.');
  if (/^(['"]).*\1$/.test(glob)) throw new InvalidArgumentError('Leave out the quotes.');
  if (glob.replace(/\\,|\[.*?\]|\{.*\}/g, '').includes(',')) {
    throw new InvalidArgumentError('Repeat the flag for each glob. A comma in a name is [,].');
  }
  return [...earlier, glob];
}

/** For a flag that may be repeated, and whose values may also be separated by commas. */
export function collectList(values: string, earlier: string[] = []): string[] {
  return [...earlier, ...values.split(/[\s,]+/).filter(Boolean)];
}
