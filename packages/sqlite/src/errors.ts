import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '@mcp-resources/database';
import { ErrorCode, ResourceError } from '@mcp-resources/server';

/** SQLite's primary result codes. */
export const Code = { error: 1, busy: 5, noMemory: 7, tooBig: 18, mismatch: 20 } as const;

const LOCKED = 'The database is locked by another program. Try again shortly.';
const UNREADABLE = 'The database file cannot be opened: it is missing, or may not be read.';
const TOO_LARGE = 'That needs too much memory. Ask for fewer rows or shorter values.';
const FAULTS: Record<number, string | undefined> = {
  5: LOCKED,
  6: LOCKED,
  8: 'The database cannot be read without a write: its folder is read-only, or a crash left a journal. Open it once with a program that may write.',
  10: 'The database file could not be read.',
  11: 'The database file is damaged.',
  13: 'The disk has no room to sort these rows.',
  14: UNREADABLE,
  15: LOCKED,
  26: 'The file is not a SQLite database, or it is encrypted.',
};
const LONGEST_PAUSE_MS = 50;

export function codeOf(error: unknown): number | undefined {
  const { rawCode } = Object(error);
  return typeof rawCode === 'number' ? rawCode & 0xff : undefined;
}

export function unreadable(cause: unknown): ResourceError {
  return new ResourceError(UNREADABLE, { code: ErrorCode.Unavailable, cause });
}

export function timedOut(): ResourceError {
  return new ResourceError(
    'The query ran past its time-out and was cancelled. Filter or order by the primary key or another indexed column.',
  );
}

/** What a client may be told. SQLite's own words can quote hidden values, so none is sent. */
export function explain(error: unknown): unknown {
  const code = codeOf(error);
  if (code === Code.noMemory || code === Code.tooBig)
    return new ResourceError(TOO_LARGE, { cause: error });
  const fault = FAULTS[code ?? 0];
  return fault ? new ResourceError(fault, { code: ErrorCode.Unavailable, cause: error }) : error;
}

/** Tries again while a writer has the file. SQLite's own waiting would block a thread. */
export async function whenUnlocked<T>(
  attempt: () => T | Promise<T>,
  timeoutMs: number,
  caller?: Pick<Caller, 'signal'>,
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 1; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (codeOf(error) !== Code.busy || performance.now() + pause > deadline) throw error;
      await sleep(pause, undefined, { signal: caller?.signal });
    }
  }
}
