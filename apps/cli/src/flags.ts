import { isIPv6 } from 'node:net';
import { InvalidArgumentError } from 'commander';

export const TOKEN_VARIABLE = 'MCP_RESOURCES_TOKEN';
export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 3000;

/** The flags of `serve`, once parsed. */
export interface ServeFlags {
  readonly include?: string[];
  readonly exclude?: string[];
  readonly dotfiles?: boolean;
  readonly gitignore?: false | 'repository';
  readonly maxFileSize?: number;
  readonly encoding?: string;
  readonly tools?: boolean;
  readonly redis?: string;
  readonly http?: number;
  readonly host?: string;
  readonly allowedHost?: string[];
  readonly allowedOrigin?: string[];
  readonly allowUnauthenticated?: boolean;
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
