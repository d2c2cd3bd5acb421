import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Conversion, SourceDocument } from '@mcp-resources/server';
import type { Job, Reply } from './document-worker.ts';
import { inMebibytes, MIB, type Settings } from './options.ts';

// By way of `dist`, so that the source finds it too.
const PROGRAM = fileURLToPath(new URL('../dist/document-worker.js', import.meta.url));
const IDLE_MS = 30_000;

type Waiting = Pick<SourceDocument, 'isBackground' | 'signal'>;

interface Outcome {
  readonly conversion: Conversion;
  readonly isPastLimit: boolean;
}

/**
 * A child process that converts one document at a time, started when needed and ended when idle. A
 * thread would not do: its limits leave out WebAssembly's memory, and its crash can end the server.
 */
export class Worker {
  readonly #settings: Settings;
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #flags: string[] = [];

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async convert(job: Job, waiting: Waiting): Promise<Outcome> {
    const { timeoutMs, maxMemory } = this.#settings;
    clearTimeout(this.#idle);
    const used = this.#child?.connected && this.#child;
    const child = used || (await this.#start());
    // A worker that dies while it is sent a document says so by its exit.
    child.send(job, () => {});
    const reply = await nextReply(child, timeoutMs, waiting);

    if (typeof reply === 'string' || reply.isSpent) this.#stop();
    else this.#idle = setTimeout(() => this.#stop(), IDLE_MS).unref();
    waiting.signal?.throwIfAborted();

    // WebAssembly never gives memory back, so an earlier document may be to blame.
    if (reply === 'ended' && used) return this.convert(job, waiting);
    if (typeof reply === 'string') {
      const limit =
        reply === 'late' ? `${timeoutMs / 1000} s` : `${inMebibytes(maxMemory)} of memory`;
      const problem = `It is too complex to convert: that takes more than ${limit}.`;
      return { conversion: { problem }, isPastLimit: true };
    }
    if (reply.conversion) return { conversion: reply.conversion, isPastLimit: false };
    if (this.#flags.length > 0) throw new Error(`A converter could not be loaded: ${reply.fault}`);
    // WebAssembly reserves gigabytes of addresses, which `ulimit -v` forbids. This is a little slower.
    this.#flags = ['--disable-wasm-trap-handler'];
    return this.convert(job, waiting);
  }

  async #start(): Promise<ChildProcess> {
    const { maxMemory } = this.#settings;
    const child = fork(PROGRAM, [String(maxMemory)], {
      execArgv: [`--max-old-space-size=${Math.ceil(maxMemory / MIB)}`, ...this.#flags],
      // It needs neither the server's secrets nor its NODE_OPTIONS.
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    this.#child = child;
    let cause: unknown;
    child.on('error', (error) => (cause = error));
    if (typeof (await nextReply(child, IDLE_MS)) === 'string') {
      this.#stop();
      throw new Error(`The converter ${PROGRAM} could not be started`, { cause });
    }
    // Only the timer of a read's conversion keeps the program running.
    child.unref();
    child.channel?.unref();
    return child;
  }

  #stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}

function nextReply(
  child: ChildProcess,
  timeoutMs: number,
  { isBackground, signal }: Waiting = {},
): Promise<Reply | 'late' | 'ended'> {
  return new Promise((resolve) => {
    const settle = (reply: Reply | 'late' | 'ended') => {
      clearTimeout(timer);
      child.off('message', settle).off('close', onClose);
      signal?.removeEventListener('abort', onClose);
      resolve(reply);
    };
    const onClose = () => settle('ended');
    const timer = setTimeout(settle, timeoutMs, 'late');
    // A search keeps the program running while it waits. What it leaves behind must not.
    if (isBackground) timer.unref();
    child.on('message', settle).on('close', onClose);
    signal?.addEventListener('abort', onClose);
    if (signal?.aborted) onClose();
  });
}

/** Lends workers in turn. A read goes before any search, and has one worker more that searches cannot take. */
export class WorkerPool {
  readonly #free: Worker[];
  readonly #reads: ((worker: Worker) => void)[] = [];
  readonly #searches: ((worker: Worker) => void)[] = [];

  constructor(settings: Settings) {
    this.#free = Array.from({ length: settings.workers + 1 }, () => new Worker(settings));
  }

  async use<T>(
    isBackground: boolean | undefined,
    task: (worker: Worker) => Promise<T>,
  ): Promise<T> {
    const worker = await new Promise<Worker>((resolve) => {
      (isBackground ? this.#searches : this.#reads).push(resolve);
      this.#lend();
    });
    try {
      return await task(worker);
    } finally {
      this.#free.push(worker);
      this.#lend();
    }
  }

  #lend(): void {
    for (let worker = this.#free.at(-1); worker; worker = this.#free.at(-1)) {
      const next = this.#reads.shift() ?? (this.#free.length > 1 && this.#searches.shift());
      if (!next) return;
      this.#free.pop();
      next(worker);
    }
  }
}
