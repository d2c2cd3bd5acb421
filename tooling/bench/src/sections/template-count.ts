import { measureReads, type Pace } from '../harness/read-cost.ts';
import { medianOf } from '../harness/rounds.ts';
import { CONTENDERS, contendersOn } from '../harness/settings.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { STDIO } from './reads.ts';
import type { Section } from './section.ts';

const COUNTS = [1, 1000, 10_000];
const LIMIT = 1.25;

const FULL: Pace = { warmUpMs: 1200, rounds: 7, roundMs: 250 };
const QUICK: Pace = { warmUpMs: 600, rounds: 3, roundMs: 200 };

export const templateCount: Section = async (settings) => {
  const pace = settings.quick ? QUICK : FULL;
  const contenders = contendersOn('stdio', settings).filter((name) => name !== 'floor');
  const readers = contenders.flatMap((contender) =>
    COUNTS.map((templates) => ({ contender, templates })),
  );
  const results = await measureReads(readers, { ...STDIO, era: 'modern' }, pace, settings);

  const rows = contenders.map((name) => [
    CONTENDERS[name],
    ...results
      .filter(({ contender }) => contender === name)
      .map(({ figure }) => spread(figure, 'µs')),
  ]);
  const oursAmong = (n: number) =>
    medianOf(results, ({ contender, templates }) => contender === 'ours' && templates === n);
  return {
    blocks: [
      table(['CPU for a read, by templates', ...COUNTS.map(count)], rows),
      roundsNote(pace.rounds),
    ],
    targets: COUNTS.slice(1).map((n) =>
      atMost(
        `A read among ${count(n)} templates`,
        oursAmong(n) / oursAmong(1),
        LIMIT,
        'a read with one',
      ),
    ),
  };
};
