/** Operations a second, by contender. */
export type Rates = Record<string, number>;

const ROUNDS = 9;
const ROUND_MS = 25;

/** Results end up here, so that the compiler cannot drop the work. */
const sink: { last?: unknown } = {};

/**
 * The median rate of each contender over `inputs`. They take turns in short rounds, so that a busy
 * moment on the machine costs them all alike.
 */
export function race<Input>(
  contenders: Record<string, (input: Input) => unknown>,
  inputs: readonly Input[],
): Rates {
  const entrants = Object.entries(contenders).map(([name, run]) => {
    rateOf(run, inputs, 2 * ROUND_MS);
    return { name, run, samples: [] as number[] };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { run, samples } of entrants) samples.push(rateOf(run, inputs, ROUND_MS));
  }
  return Object.fromEntries(entrants.map(({ name, samples }) => [name, median(samples)]));
}

export function elapsedMs(run: () => unknown): number {
  const start = performance.now();
  sink.last = run();
  return performance.now() - start;
}

export function median(samples: readonly number[]): number {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1] ?? Number.NaN;
}

/** Strings as a server gets them: flat, rather than the ropes that joining leaves. */
export function asReceived<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

function rateOf<Input>(
  run: (input: Input) => unknown,
  inputs: readonly Input[],
  durationMs: number,
): number {
  const start = performance.now();
  let count = 0;
  let elapsed: number;
  do {
    for (const input of inputs) sink.last = run(input);
    count += inputs.length;
    elapsed = performance.now() - start;
  } while (elapsed < durationMs);
  return (count / elapsed) * 1000;
}
