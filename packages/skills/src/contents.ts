import { createHash } from 'node:crypto';
import type { FolderEntry } from '@mcp-resources/files';
import { LRUCache } from 'lru-cache';
import { type Header, readHeader } from './frontmatter.ts';
import { nameOf, SKILL_FILE } from './paths.ts';

/** The extension's limit on all the files of one skill. */
export const MOST_BYTES = 16 * 1024 * 1024;

/** What one look at a file's bytes gave. */
export interface Contents {
  readonly size: number;
  readonly digest: string;
  /** Only for a `SKILL.md`. */
  readonly header?: Header;
}

const MOST_KEPT_BYTES = 64 * 1024 * 1024;
const ENTRY_BYTES = 400;

/** Reads each file once for as long as it does not change, however many callers ask at once. */
export class ContentsCache {
  readonly #kept = new LRUCache<string, Contents>({
    maxSize: MOST_KEPT_BYTES,
    sizeCalculation: ({ header = '' }) => ENTRY_BYTES + 2 * JSON.stringify(header).length,
  });
  readonly #reading = new Map<string, Promise<Contents | undefined>>();

  /** Gives `undefined` for a file that cannot be read. */
  async of(file: FolderEntry, version: string | undefined): Promise<Contents | undefined> {
    if (version === undefined) return examine(file);
    const key = `${version} ${file.path}`;
    return this.#kept.get(key) ?? this.#reading.get(key) ?? this.#read(file, key);
  }

  async #read(file: FolderEntry, key: string): Promise<Contents | undefined> {
    const reading = examine(file).finally(() => this.#reading.delete(key));
    this.#reading.set(key, reading);
    const contents = await reading;
    if (contents) this.#kept.set(key, contents);
    return contents;
  }
}

async function examine(file: FolderEntry): Promise<Contents | undefined> {
  const bytes = await file.bytes(MOST_BYTES + 1);
  if (!bytes) return undefined;
  const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  const contents = { size: bytes.length, digest };
  return nameOf(file.path) === SKILL_FILE ? { ...contents, header: readHeader(bytes) } : contents;
}
