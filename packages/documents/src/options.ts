import { availableParallelism, totalmem } from 'node:os';
import { resolve } from 'node:path';

/** The options of `documents`. */
export interface DocumentsOptions {
  /**
   * A folder in which converted text outlives the process. Keep it outside what you serve. Servers that
   * share it must mean the same bytes by one URI and `version`. Default: memory only.
   */
  readonly cacheDir?: string | undefined;
  /** `'source'` leaves HTML alone. Default: `'text'`. */
  readonly html?: 'text' | 'source' | undefined;
  /** The largest document, in bytes. Default: 256 MiB, or a fifth of `maxMemory` if that is less. */
  readonly maxFileSize?: number | undefined;
  /** The memory that one conversion may take, in bytes. Default: 2 GiB, or less on a small machine. */
  readonly maxMemory?: number | undefined;
  /** The time that one conversion may take. Default: two minutes. */
  readonly timeoutMs?: number | undefined;
  /** The most to keep in `cacheDir`, in bytes. Default: 1 GiB. */
  readonly maxCacheSize?: number | undefined;
}

export type Settings = ReturnType<typeof settle>;

export const MIB = 1024 * 1024;
const GIB = 1024 * MIB;
const MOST_WORKERS = 4;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The options with their defaults. Throws if one is wrong. */
export function settle(options: DocumentsOptions) {
  // A quarter of the machine, or of the container, is left to the server and to others.
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity) * 0.75;
  const cores = Math.min(availableParallelism(), MOST_WORKERS);
  const workers = Math.max(Math.min(cores, Math.floor(memory / GIB) - 1), 1);
  const {
    cacheDir,
    html = 'text',
    // Reads have one worker more.
    maxMemory = Math.min(2 * GIB, memory / (workers + 1)),
    maxFileSize = Math.min(256 * MIB, maxMemory / 5),
    timeoutMs = 120_000,
    maxCacheSize = GIB,
    ...unknown
  } = options;
  const limits = { maxMemory, maxFileSize, timeoutMs, maxCacheSize };

  for (const name of Object.keys(unknown)) {
    const known = ['cacheDir', 'html', ...Object.keys(limits)].join(', ');
    throw new TypeError(`documents() has no option "${name}". It has ${known}.`);
  }
  for (const [name, value] of Object.entries(limits)) {
    if (!Number.isFinite(value) || value <= 0)
      throw new TypeError(`documents(): ${name} must be a number above 0, not ${value}`);
  }
  if (html !== 'text' && html !== 'source')
    throw new TypeError(`documents(): html must be 'text' or 'source', not ${html}`);
  if (cacheDir !== undefined && (typeof cacheDir !== 'string' || cacheDir === ''))
    throw new TypeError("documents(): cacheDir must be a folder's path");

  return {
    ...limits,
    timeoutMs: Math.min(timeoutMs, LONGEST_TIMER_MS),
    cacheDir: cacheDir && resolve(cacheDir),
    html,
    workers,
  };
}

export function inMebibytes(bytes: number): string {
  return `${Number((bytes / MIB).toPrecision(4))} MiB`;
}
