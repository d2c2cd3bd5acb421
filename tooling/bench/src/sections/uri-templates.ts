import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { argumentsFor } from '../harness/server-process.ts';
import type { Output } from '../programs/ours-templates.ts';
import { count, number, type Target, table, times } from '../report/markdown.ts';
import type { Section } from './section.ts';

const code = (text: string): string => `\`${text}\``;
const millions = (rate = Number.NaN): string => number(rate / 1e6);

function atLeast(subject: string, rows: { ratio: number }[], limit: number, base: string): Target {
  const worst = Math.min(...rows.map(({ ratio }) => ratio));
  return {
    claim: `${subject}, in the worst row: at least ${limit} × the rate of ${base}`,
    measured: times(worst),
    isMet: worst >= limit,
  };
}

export const uriTemplates: Section = async (settings) => {
  const args = argumentsFor({ name: 'ours-templates' }, settings);
  const { stdout } = await promisify(execFile)(process.execPath, args);
  const { match, expand, routing, nearMisses, targets, ours, patienceMs }: Output =
    JSON.parse(stdout);

  const everyday = (name: string, rows: Output['match']) =>
    table(
      [
        code(name),
        'Ours, million/s',
        'Fastest peer',
        'Its million/s',
        'Over the peer',
        'Over code by hand',
      ],
      rows.map(({ template, rates, fastestPeer, ratio, shareOfLimit }) => [
        code(template),
        millions(rates[ours]),
        fastestPeer,
        millions(rates[fastestPeer]),
        times(ratio),
        times(shareOfLimit),
      ]),
    );
  const routes = table(
    ['Routing', 'Templates', 'Time to add', 'Ours, million/s', 'Over find-my-way'],
    routing.map(({ shape, templates, loadMs, rates, ratio }) => [
      code(shape),
      count(templates),
      `${number(loadMs)} ms`,
      millions(rates[ours]),
      times(ratio),
    ]),
  );
  const libraries = Object.keys(nearMisses[0]?.durationsMs ?? {});
  const duration = (ms: number | null) => (ms === null ? `over ${count(patienceMs)}` : number(ms));
  const misses = table(
    ['A near miss, in ms', 'Length', ...libraries],
    nearMisses.map(({ template, length, durationsMs }) => [
      code(template),
      count(length),
      ...Object.values(durationsMs).map(duration),
    ]),
  );
  return {
    blocks: [everyday('match', match), everyday('expand', expand), routes, misses],
    targets: [
      atLeast('Matching', match, targets.match, 'the fastest peer'),
      atLeast('Expanding', expand, targets.expand, 'the fastest peer'),
      atLeast('Routing', routing, targets.routing, 'find-my-way'),
    ],
  };
};
