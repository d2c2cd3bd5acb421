import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Raise this when an entry's shape or a converter's text changes. Older entries then expire unread. */
const FORMAT = 1;
const DAY_MS = 24 * 60 * 60 * 1000;
const KEEP_UNUSED_MS = 30 * DAY_MS;
/** The least that a file takes on a disk. */
const BLOCK_BYTES = 4096;
/** A sweep leaves this share of the limit free, and the next comes when that much has been written. */
const SLACK = 0.1;
/** Nothing else in the folder is ever deleted. */
const OWN_FILE = /^v\d+-[0-9a-f]{64}\.json(\.[0-9a-f-]{36})?$/;

const ignore = () => undefined;

/** JSON values in a folder that processes may share. Any fault of the disk only makes a miss. */
export class DiskCache {
  readonly #folder: string;
  readonly #maxSize: number;
  /** Since the last sweep. What other runs left is not known, so the first write sweeps. */
  #written = Infinity;

  constructor(folder: string, maxSize: number) {
    this.#folder = folder;
    this.#maxSize = maxSize;
  }

  /** Synchronous, since for a small local file the thread pool costs ten times the read. */
  read(key: string): unknown {
    const path = this.#pathOf(key);
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return undefined;
      // A torn entry is not JSON.
      const { format, value } = JSON.parse(readFileSync(path, 'utf8'));
      const now = new Date();
      if (stats.mtimeMs < now.getTime() - DAY_MS) utimes(path, now, now).catch(ignore);
      return format === FORMAT ? value : undefined;
    } catch {
      return undefined;
    }
  }

  async write(key: string, value: unknown): Promise<void> {
    const path = this.#pathOf(key);
    const draft = `${path}.${randomUUID()}`;
    const json = JSON.stringify({ format: FORMAT, value });
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, json, { mode: 0o600, flag: 'wx' });
      await rename(draft, path);
    } catch {
      return rm(draft, { force: true }).catch(ignore);
    }
    this.#written += Math.max(Buffer.byteLength(json), BLOCK_BYTES);
    if (this.#written > this.#maxSize * SLACK) await this.sweep();
  }

  /** Deletes what has not been used for a month, and the least recently used of what does not fit. */
  async sweep(): Promise<void> {
    this.#written = 0;
    const files = [];
    for (const name of (await readdir(this.#folder).catch(ignore)) ?? []) {
      const path = join(this.#folder, name);
      const stats = OWN_FILE.test(name) && (await stat(path).catch(ignore));
      if (stats) files.push({ path, size: stats.size, usedAt: stats.mtimeMs });
    }
    let total = 0;
    for (const { path, size, usedAt } of files.sort((a, b) => b.usedAt - a.usedAt)) {
      total += Math.max(size, BLOCK_BYTES);
      if (total > this.#maxSize * (1 - SLACK) || usedAt < Date.now() - KEEP_UNUSED_MS)
        await rm(path, { force: true }).catch(ignore);
    }
  }

  #pathOf(key: string): string {
    return join(this.#folder, `v${FORMAT}-${createHash('sha256').update(key).digest('hex')}.json`);
  }
}
