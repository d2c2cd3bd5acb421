import { OURS } from '../templates/libraries.ts';
import { PATIENCE_MS } from '../templates/near-misses.ts';
import { runTemplateBenchmarks, TARGETS } from '../templates/run.ts';

const output = {
  ...runTemplateBenchmarks(),
  targets: TARGETS,
  ours: OURS,
  patienceMs: PATIENCE_MS,
};
export type Output = typeof output;

console.log(JSON.stringify(output));
