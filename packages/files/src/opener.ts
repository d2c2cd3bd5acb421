import { closeSync, openSync, readSync } from 'node:fs';
import { constants, open } from 'node:fs/promises';
import type { Awaitable } from '@mcp-resources/server';

/** The part of a `FileHandle` that reading needs. */
export interface Handle {
  readonly fd: number;
  read(
    into: Buffer,
    offset: number,
    length: number,
    position: number,
  ): Awaitable<{ bytesRead: number }>;
  close(): Awaitable<void>;
}

// Should the file have just become a link or a pipe, neither follow it nor wait for a writer.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const SMALL_FILE = 16 * 1024;
/** Files that are opened this soon after one another make a run. */
const RUN_MS = 50;
const SLOW_MS = 1;
/** After a slow call the thread pool is used for so many times as long as it took. */
const BACK_OFF = 20;

/**
 * Opens one folder's files. Trips to the thread pool cost more than all the rest of a small read, so
 * a run of small files goes without them, unless the disk is slow and others would wait for it.
 */
export class Opener {
  #lastOpened = Number.NEGATIVE_INFINITY;
  #slowUntil = 0;

  open(hostPath: string, size = Number.POSITIVE_INFINITY): Awaitable<Handle> {
    const now = performance.now();
    const isRun = now - this.#lastOpened < RUN_MS;
    this.#lastOpened = now;
    if (!isRun || size > SMALL_FILE || now < this.#slowUntil) return open(hostPath, FLAGS);
    const fd = this.#timed(() => openSync(hostPath, FLAGS));
    return {
      fd,
      read: (...into) => ({ bytesRead: this.#timed(() => readSync(fd, ...into)) }),
      close: () => closeSync(fd),
    };
  }

  #timed(call: () => number): number {
    const start = performance.now();
    const result = call();
    const took = performance.now() - start;
    if (took > SLOW_MS) this.#slowUntil = start + took * BACK_OFF;
    return result;
  }
}
