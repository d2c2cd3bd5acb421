import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import { readRow } from '../load/traffic.ts';
import { atMost, roundsNote, spread, table } from '../report/markdown.ts';
import { TWINS } from '../workload.ts';
import { STDIO } from './reads.ts';
import type { Section } from './section.ts';

const LIMIT = 1.25;
const READS_A_ROUND = 12_000;

const LINES = [
  { name: 'A constant string', uri: TWINS.constant },
  { name: 'A hit', uri: TWINS.memo },
  { name: 'A hit with `timeoutMs`', uri: TWINS.withDeadline },
];

export const memo: Section = async (settings) => {
  const rounds = settings.quick ? 9 : 31;
  const workload = { templates: 0, twins: true };
  const server = await ServerProcess.start({ name: 'ours-stdio', workload }, settings);
  const client = await server.connect('stdio', 'modern');

  const round = ({ uri }: { uri: string }) =>
    server.cpuMicrosEach(async () => {
      let left = READS_A_ROUND;
      const keepReading = async () => {
        while (left-- > 0) await readRow(client, { uri, text: TWINS.text });
      };
      await Promise.all(Array.from({ length: STDIO.inFlight }, keepReading));
      return READS_A_ROUND;
    });
  await interleave(LINES, 3, round);
  const results = await interleave(LINES, rounds, round);
  client.close();
  await server.stop();

  const figures = results.map(({ name, samples }) => ({ name, figure: figureOf(samples) }));
  const [constant, ...hits] = figures;
  const rows = figures.map(({ name, figure }) => [name, spread(figure, 'µs')]);
  return {
    blocks: [table(['', 'CPU for a read over stdio'], rows), roundsNote(rounds)],
    targets: hits.map(({ name, figure }) =>
      atMost(name, figure.median / Number(constant?.figure.median), LIMIT, 'a constant string'),
    ),
  };
};
