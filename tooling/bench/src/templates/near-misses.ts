import { runInNewContext } from 'node:vm';
import { LIBRARIES } from './libraries.ts';
import { asReceived, elapsedMs, median } from './timing.ts';

/** How long each library takes over a URI that almost matches. */
export interface NearMissFigures {
  readonly template: string;
  readonly length: number;
  /** By library. `null` where it was stopped at {@link PATIENCE_MS}, here or on a shorter URI. */
  readonly durationsMs: Record<string, number | null>;
}

export const PATIENCE_MS = 1000;

const LENGTHS = [1000, 8000, 64_000];

/** Each template, and its near miss: what that starts with, repeats and ends with. */
const SHAPES: Record<string, [string, string, string]> = {
  '{+a}/{+b}/{+c}.json': ['', 'a/', ''],
  '{a}{b}{c}/end': ['', 'aa', ''],
  '{a}-{b}-{c}/end': ['', 'a-', ''],
  // These fail at their start, which our matcher reaches last.
  '{a:2}{b}/end': ['/', 'aa', '/end'],
  '{a:9999}{b}/end': ['/', 'aa', '/end'],
};

export function measureNearMisses(): NearMissFigures[] {
  return Object.entries(SHAPES).flatMap(([template, [start, unit, end]]) => {
    const stalled = new Set<string>();
    return LENGTHS.map((length) => {
      const uri = asReceived(start.padEnd(length - end.length, unit) + end);
      const durationsMs: Record<string, number | null> = {};
      for (const [name, parse] of Object.entries(LIBRARIES)) {
        const parsed = parse(template);
        durationsMs[name] = stalled.has(name) ? null : durationOf(() => parsed.match(uri));
        if (durationsMs[name] === null) stalled.add(name);
      }
      return { template, length, durationsMs };
    });
  });
}

function durationOf(match: () => unknown): number | null {
  // A script's time-out is the one way to interrupt a regular expression.
  const once = (): number =>
    runInNewContext('run()', { run: () => elapsedMs(match) }, { timeout: PATIENCE_MS });
  try {
    const first = once();
    return first > PATIENCE_MS / 10 ? first : median(Array.from({ length: 5 }, once));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return null;
    throw error;
  }
}
