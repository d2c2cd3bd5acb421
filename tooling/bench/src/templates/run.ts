import { type EverydayFigures, measureExpand, measureMatch } from './everyday.ts';
import { measureNearMisses, type NearMissFigures } from './near-misses.ts';
import { measureRouting, type RoutingFigures } from './routing.ts';

export interface TemplateFigures {
  readonly match: EverydayFigures[];
  readonly expand: EverydayFigures[];
  readonly routing: RoutingFigures[];
  readonly nearMisses: NearMissFigures[];
}

/** The least that each `ratio` should be. */
export const TARGETS = { match: 2, expand: 1.25, routing: 0.5 };

/** Runs every URI template benchmark, with the peers in the same process. */
export function runTemplateBenchmarks(): TemplateFigures {
  return {
    match: measureMatch(),
    expand: measureExpand(),
    routing: measureRouting(),
    nearMisses: measureNearMisses(),
  };
}
