import type { Conversion, SourceDocument } from '@mcp-resources/server';
import { Cache } from './cache.ts';
import { DiskCache } from './disk-cache.ts';
import type { Job } from './document-worker.ts';
import type { Settings } from './options.ts';
import { type Worker, WorkerPool } from './worker-pool.ts';

/**
 * Converts each content once. A text is kept under the digest of its document's bytes, so a copy, a
 * `touch` or another caller costs only a read. A document's key leads to that digest with no read.
 */
export class Conversions {
  readonly #pool: WorkerPool;
  readonly #disk: DiskCache | undefined;
  readonly #digests: Cache<string>;
  readonly #texts: Cache<Conversion>;
  readonly #running = new Map<string, Promise<Conversion>>();

  constructor(settings: Settings) {
    const { cacheDir, maxCacheSize } = settings;
    this.#pool = new WorkerPool(settings);
    this.#disk = cacheDir ? new DiskCache(cacheDir, maxCacheSize) : undefined;
    this.#digests = new Cache(this.#disk, () => 0);
    this.#texts = new Cache(this.#disk, (kept) => ('text' in kept ? 2 * kept.text.length : 0));
  }

  async of(document: SourceDocument, kind: Job['kind']): Promise<Conversion> {
    const key = document.key && `${kind} key ${document.key}`;
    const digest = key && this.#digests.get(key);
    const kept = digest && this.#texts.get(digest);
    if (kept) return kept;
    // The bytes are read only once a worker is free, so documents that wait take no memory.
    const start = () =>
      this.#pool.use(document.isBackground, (worker) => this.#convert(document, kind, key, worker));
    return key ? this.#once(key, start) : start();
  }

  async sweep(): Promise<void> {
    await this.#disk?.sweep();
  }

  async #convert(
    document: SourceDocument,
    kind: Job['kind'],
    key: string | undefined,
    worker: Worker,
  ) {
    document.signal?.throwIfAborted();
    const bytes = await document.read();
    const hash = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
    const digest = `${kind} digest ${Buffer.from(hash).toString('base64url')}`;
    const convert = async () => {
      const { conversion, isPastLimit } = await worker.convert({ kind, bytes }, document);
      // Another run may have higher limits, or a machine that is less busy.
      await this.#texts.set(digest, conversion, { inMemoryOnly: isPastLimit });
      return conversion;
    };
    const [conversion] = await Promise.all([
      this.#texts.get(digest) ?? this.#once(digest, convert),
      key && this.#digests.set(key, digest),
    ]);
    return conversion;
  }

  /** Joins the same work if it is running. That may fail for its own caller's reasons, such as a cancelled read. */
  #once(name: string, start: () => Promise<Conversion>): Promise<Conversion> {
    const running = this.#running.get(name);
    if (running) return running.catch(() => this.#once(name, start));
    const started = start().finally(() => this.#running.delete(name));
    this.#running.set(name, started);
    return started;
  }
}
