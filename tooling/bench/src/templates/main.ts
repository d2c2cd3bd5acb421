import { type EverydayFigures, measureExpand, measureMatch } from './everyday.ts';
import { OURS } from './libraries.ts';
import { measureNearMisses, PATIENCE_MS } from './near-misses.ts';
import { measureRouting } from './routing.ts';
import { TARGETS } from './run.ts';

const round = (value: number): number => Number(value.toPrecision(3));
const millions = (rate = 0): number => round(rate / 1e6);

function everydayRow({
  template,
  rates,
  fastestPeer,
  ratio,
  shareOfLimit,
}: EverydayFigures): object {
  return {
    template,
    'ours, M/s': millions(rates[OURS]),
    'fastest peer': fastestPeer,
    'peer, M/s': millions(rates[fastestPeer]),
    ratio: round(ratio),
    'share of by-hand': round(shareOfLimit),
  };
}

const SECTIONS: Record<string, { title: string; rows(): object[] }> = {
  match: {
    title: `match (target: a ratio of ${TARGETS.match})`,
    rows: () => measureMatch().map(everydayRow),
  },
  expand: {
    title: `expand (target: a ratio of ${TARGETS.expand})`,
    rows: () => measureExpand().map(everydayRow),
  },
  routing: {
    title: `routing against find-my-way (target: a ratio of ${TARGETS.routing})`,
    rows: () =>
      measureRouting().map(({ shape, templates, loadMs, rates, ratio }) => ({
        shape,
        templates,
        'load, ms': round(loadMs),
        'ours, M/s': millions(rates[OURS]),
        ratio: round(ratio),
      })),
  },
  'near-misses': {
    title: `near misses, in ms (null: over ${PATIENCE_MS})`,
    rows: () =>
      measureNearMisses().map(({ template, length, durationsMs }) => ({
        template,
        length,
        ...Object.fromEntries(
          Object.entries(durationsMs).map(([name, ms]) => [name, ms && round(ms)]),
        ),
      })),
  },
};

const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(SECTIONS)) {
  const section = SECTIONS[name];
  if (!section) throw new Error(`No section "${name}". Try ${Object.keys(SECTIONS).join(', ')}.`);
  console.log(section.title);
  console.table(section.rows());
}
