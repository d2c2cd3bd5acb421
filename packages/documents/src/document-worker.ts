// The program of a `Worker`. It says that it is ready, and then answers each job with one reply.
import { Worker } from 'node:worker_threads';
import type { Conversion } from '@mcp-resources/server';
import { BROKEN } from './formats/problems.ts';
import type { Kind } from './kinds.ts';

export interface Job {
  readonly kind: Exclude<Kind, 'zip'>;
  readonly bytes: Uint8Array;
}

export interface Reply {
  readonly conversion?: Conversion;
  /** Why the converter could not be loaded. */
  readonly fault?: string;
  /** Whether the next document needs a new process. */
  readonly isSpent?: boolean;
}

type Convert = (bytes: Uint8Array) => Conversion | Promise<Conversion>;

const FORMATS: Record<Job['kind'], () => Promise<{ convert: Convert }>> = {
  pdf: () => import('./formats/pdf.ts'),
  office: () => import('./formats/office.ts'),
  workbook: () => import('./formats/workbook.ts'),
  html: () => import('./formats/html.ts'),
  notebook: () => import('./formats/notebook.ts'),
};
const MOST_CHARACTERS = 32_000_000;
const maxMemory = Number(process.argv[2]);

// A conversion blocks this thread, so another ends the process if it outgrows its limit or its parent.
const WATCHDOG = `setInterval(() => {
  if (process.memoryUsage.rss() > ${maxMemory} || process.ppid !== ${process.ppid})
    process.kill(process.pid, 'SIGKILL');
}, 25)`;

async function answer({ kind, bytes }: Job): Promise<Reply> {
  const { convert } = await FORMATS[kind]();
  try {
    return { conversion: withinLimit(await convert(bytes)) };
  } catch {
    // A converter that crashed may be left in any state.
    return { conversion: BROKEN, isSpent: true };
  }
}

function withinLimit(conversion: Conversion): Conversion {
  if (!('text' in conversion) || conversion.text.length <= MOST_CHARACTERS) return conversion;
  const { length } = conversion.text;
  return { problem: `Its text has ${length} characters, and the limit is ${MOST_CHARACTERS}.` };
}

const send = (reply: Reply) => process.send?.(reply);

new Worker(WATCHDOG, { eval: true }).unref();
process.on('message', (job: Job) => {
  answer(job).then(send, (error) => send({ fault: String(error), isSpent: true }));
});
send({});
