import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Cell, Row } from '@mcp-resources/database';
import { ResourceError } from '@mcp-resources/server';
import { type Connection, SET_UP, uriOf } from './connection.ts';

const MEMORY_BYTES = 256 * 2 ** 20;
const IDLE_MS = 60_000;

/** The statement runs in a thread there too, so that the process can end itself if ours is killed. */
const PROGRAM = `
const [driver, uri, setUp] = process.argv.slice(1);
let database, last;
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.on('message', async ({ sql, values }) => {
  try {
    database ??= new (require(driver))(uri);
    await database.exec(setUp);
    // One that was locked out must be tried again, and not left behind.
    if (last?.sql !== sql) last = { sql, statement: await database.prepare(sql) };
    process.send({ rows: await last.statement.raw(true).safeIntegers(true).all(values) });
  } catch ({ message, rawCode }) {
    process.send({ failure: { message, rawCode } });
  }
});`;

type Reply = { rows: Row[] } | { failure: { message: string; rawCode?: number } };

/**
 * Runs a model's statements in a process that can be killed. SQLite heeds no interrupt inside one
 * call of a function such as `instr`, and its limit on memory is for a whole process.
 */
export class ProcessConnection implements Connection {
  readonly #path: string;
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #settle: ((outcome: Reply | Error) => void) | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  async all(sql: string, values: readonly Cell[], signal: AbortSignal): Promise<Row[]> {
    signal.throwIfAborted();
    clearTimeout(this.#idle);
    const close = () => this.close();
    signal.addEventListener('abort', close);
    const outcome = await new Promise<Reply | Error>((resolve) => {
      this.#settle = resolve;
      this.#child ??= this.#start();
      this.#child.send?.({ sql, values });
    }).finally(() => signal.removeEventListener('abort', close));
    this.#idle = setTimeout(close, IDLE_MS).unref();

    if (outcome instanceof Error) throw outcome;
    if ('rows' in outcome) return outcome.rows;
    throw Object.assign(new Error(), outcome.failure);
  }

  close(cause?: unknown): void {
    clearTimeout(this.#idle);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    this.#settle?.(new ResourceError('SQLite stopped before it had answered.', { cause }));
  }

  #start(): ChildProcess {
    const driver = createRequire(import.meta.url).resolve('libsql/promise');
    const setUp = `${SET_UP}; pragma hard_heap_limit = ${MEMORY_BYTES}`;
    const child = spawn(process.execPath, ['-e', PROGRAM, driver, uriOf(this.#path), setUp], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      env: { ...process.env, NODE_OPTIONS: '' },
    });
    const onEnd = (cause: unknown) => this.#child === child && this.close(cause);
    child.on('error', onEnd).on('exit', (code, signal) => onEnd(signal ?? code));
    child.on('message', (reply) => this.#settle?.(reply as Reply));
    child.unref();
    child.channel?.unref();
    return child;
  }
}
