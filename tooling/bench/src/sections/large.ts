import assert from 'node:assert/strict';
import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import { CONTENDERS, type Settings, type Transport } from '../harness/settings.ts';
import { freshRow, readRow } from '../load/traffic.ts';
import { atMost, roundsNote, spread, table } from '../report/markdown.ts';
import { LARGE_URI, type Large, largeContent } from '../workload.ts';
import type { Section } from './section.ts';

const MB = 1_000_000;
const KINDS = ['text', 'binary'] as const;
const SIZES = [MB, 10 * MB];
const READS = 5;
/** Twice the ratio of the sizes, since much of a small read fits in memory that is held already. */
const LIMIT = 20;
const BINARY_LIMIT = 1.25;

interface Entrant extends Large {
  readonly contender: 'floor' | 'ours';
}

async function measure(
  { contender, kind, size }: Entrant,
  transport: Transport,
  settings: Settings,
): Promise<{ cpu: number; time: number; peak: number }> {
  const content = largeContent({ kind, size });
  const expected = typeof content === 'string' ? content : content.toString('base64');
  const server = await ServerProcess.start(
    {
      name: `${contender}-${transport}`,
      workload: { templates: 1, large: { kind, size } },
      variant: `${kind}-${size / MB}MB`,
    },
    settings,
  );
  const client = await server.connect(transport);
  async function read(): Promise<void> {
    const { contents } = await client.request('resources/read', { uri: LARGE_URI });
    assert(contents?.[0]?.[kind === 'text' ? 'text' : 'blob'] === expected, 'Wrong content.');
  }

  // The peak is that of the first large read: later ones reuse memory that the process holds.
  await readRow(client, freshRow(1));
  await server.ask('startSamplingRss');
  const { rss } = await server.ask('memory');
  await read();
  const peak = (await server.ask('peakRss')) - rss;

  await read();
  const start = performance.now();
  const micros = await server.cpuMicrosEach(async () => {
    for (let n = 0; n < READS; n++) await read();
    return READS;
  });
  const time = (performance.now() - start) / READS;
  client.close();
  await server.stop();
  return { cpu: micros / 1000, time, peak: peak / MB };
}

export function large(transport: Transport): Section {
  return async (settings) => {
    const rounds = settings.quick ? 1 : 5;
    const entrants = KINDS.flatMap((kind) =>
      SIZES.flatMap((size) =>
        (['floor', 'ours'] as const).map((contender) => ({ contender, kind, size })),
      ),
    );
    const measured = await interleave(entrants, rounds, (entrant) =>
      measure(entrant, transport, settings),
    );
    const results = measured.map(({ samples, ...entrant }) => ({
      ...entrant,
      cpu: figureOf(samples.map(({ cpu }) => cpu)),
      time: figureOf(samples.map(({ time }) => time)),
      peak: figureOf(samples.map(({ peak }) => peak)),
    }));

    const rows = results.map(({ contender, kind, size, cpu, time, peak }) => [
      `${CONTENDERS[contender]}, ${size / MB} MB of ${kind}`,
      spread(cpu, 'ms'),
      spread(time, 'ms'),
      spread(peak, 'MB'),
    ]);
    const targets = KINDS.flatMap((kind) => {
      const [small, big] = results.filter((row) => row.contender === 'ours' && row.kind === kind);
      assert(small && big);
      const growth = (of: 'cpu' | 'peak') => big[of].median / small[of].median;
      const overFloor = [small, big].map(({ size, cpu }) => {
        const floor = results.find(
          (row) => row.contender === 'floor' && row.kind === kind && row.size === size,
        );
        const ratio = cpu.median / Number(floor?.cpu.median);
        return atMost(
          `CPU for ${size / MB} MB of ${kind} on ${transport}`,
          ratio,
          BINARY_LIMIT,
          'the floor',
        );
      });
      return [
        ...(kind === 'binary' ? overFloor : []),
        atMost(`CPU for 10 MB of ${kind} on ${transport}`, growth('cpu'), LIMIT, '1 MB'),
        atMost(`Peak for 10 MB of ${kind} on ${transport}`, growth('peak'), LIMIT, '1 MB'),
      ];
    });
    return {
      blocks: [
        table(['', 'CPU for a read', 'Round trip', 'Peak rise in RSS'], rows),
        roundsNote(rounds),
      ],
      targets,
    };
  };
}
