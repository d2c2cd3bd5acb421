import { measureReads, type Pace } from '../harness/read-cost.ts';
import { medianOf } from '../harness/rounds.ts';
import { CONTENDERS, contendersOn } from '../harness/settings.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { STDIO } from './reads.ts';
import type { Section } from './section.ts';

const COUNTS = [1, 1000, 10_000];
const LIMIT = 1.25;

const FULL: Pace = { warmUpMs: 2000, rounds: 21, roundMs: 150 };
const QUICK: Pace = { warmUpMs: 600, rounds: 3, roundMs: 200 };

export const templateCount: Section = async (settings) => {
  const pace = settings.quick ? QUICK : FULL;
  const contenders = contendersOn('stdio', settings).filter((name) => name !== 'floor');
  const lines = [
    ...contenders.map((contender) => ({
      contender,
      name: CONTENDERS[contender],
      inUse: undefined,
    })),
    { contender: 'ours', name: 'Ours, reading only the last', inUse: 1 } as const,
  ];
  const readers = lines.flatMap((line) => COUNTS.map((templates) => ({ ...line, templates })));
  const results = await measureReads(readers, { ...STDIO, era: 'modern' }, pace, settings);

  const rows = lines.map(({ name }, index) => [
    name,
    ...results
      .slice(index * COUNTS.length, (index + 1) * COUNTS.length)
      .map(({ figure }) => spread(figure, 'µs')),
  ]);
  const oursAmong = (n: number) =>
    medianOf(
      results,
      ({ contender, templates, inUse }) => contender === 'ours' && templates === n && !inUse,
    );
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
