/** The median of some rounds, and their least and greatest. */
export interface Figure {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

export function figureOf(samples: readonly number[]): Figure {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (index: number) => sorted.at(index) ?? Number.NaN;
  const median = (at(sorted.length >> 1) + at((sorted.length - 1) >> 1)) / 2;
  return { median, min: at(0), max: at(-1) };
}

/**
 * Measures each entrant once a round, and returns it with its samples. Each round starts with the
 * next entrant, so that a slow spell on the machine costs them all alike.
 */
export async function interleave<Entrant extends object, Sample>(
  entrants: readonly Entrant[],
  rounds: number,
  measure: (entrant: Entrant) => Promise<Sample>,
): Promise<(Entrant & { samples: Sample[] })[]> {
  const results = entrants.map((entrant) => ({ ...entrant, samples: [] as Sample[] }));
  for (let round = 0; round < rounds; round++) {
    const first = round % results.length;
    for (const result of [...results.slice(first), ...results.slice(0, first)])
      result.samples.push(await measure(result));
  }
  return results;
}

/** The median of the first result that passes `test`, which must exist. */
export function medianOf<Result extends { figure: Figure }>(
  results: readonly Result[],
  test: (result: Result) => boolean,
): number {
  const found = results.find(test);
  if (!found) throw new Error('A figure to compare with is missing.');
  return found.figure.median;
}
