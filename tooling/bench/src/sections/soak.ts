import { setTimeout } from 'node:timers/promises';
import { ServerProcess } from '../harness/server-process.ts';
import { freshRow, readRows, repeat } from '../load/traffic.ts';
import { count, number, table } from '../report/markdown.ts';
import { SOAK_SESSION_IDLE_MS, USUAL } from '../workload.ts';
import type { Section } from './section.ts';

const LAPS = 5;
const READS_A_LAP = 200_000;
const CYCLES_A_LAP = 20_000;
/** Five bytes for each cycle, which is less than any object that could be left behind. */
const TOLERANCE = 500_000;

const NETWORK = (['http', 'websocket'] as const).flatMap((transport) =>
  (['modern', 'legacy'] as const).map((era) => ({ transport, era, connections: 32, inFlight: 1 })),
);
const WAYS = [
  { transport: 'stdio', era: 'modern', connections: 1, inFlight: 64 } as const,
  ...NETWORK,
];

async function runLap(server: ServerProcess, reads: number, cycles: number): Promise<void> {
  for (const { transport, era, connections, inFlight } of WAYS) {
    const clients = await repeat(connections, () => server.connect(transport, era));
    await readRows(clients, { inFlight, ...USUAL }, (done) => done >= reads / WAYS.length);
    for (const client of clients) client.close();
  }
  for (const { transport, era } of NETWORK) {
    await repeat(cycles / NETWORK.length, async () => {
      const client = await server.connect(transport, era);
      await client.subscribe(freshRow(USUAL.templates).uri);
      client.close();
    });
  }
}

export const soak: Section = async (settings) => {
  const share = settings.quick ? 0.1 : 1;
  const [reads, cycles] = [READS_A_LAP * share, CYCLES_A_LAP * share];
  const server = await ServerProcess.start({ name: 'ours-soak' }, settings);
  async function lap(): Promise<{ heap: number; rss: number; watches: number }> {
    await runLap(server, reads, cycles);
    // Abandoned sessions go by the clock: their grace, their idle time, and then a sweep.
    await setTimeout(3 * SOAK_SESSION_IDLE_MS);
    return { ...(await server.ask('memory')), watches: await server.ask('watches') };
  }

  const first = await lap();
  const marks = [first];
  for (let n = 0; n < LAPS; n++) marks.push(await lap());
  await server.stop();

  const last = marks.at(-1) ?? first;
  const growth = last.heap - first.heap;
  const rows = marks.map(({ heap, rss, watches }, n) => [
    count(n * reads),
    count(n * cycles),
    `${(heap / 1e6).toFixed(2)} MB`,
    `${number(rss / 1e6)} MB`,
    count(watches),
  ]);
  return {
    blocks: [table(['Reads', 'Cycles', 'Heap', 'RSS', 'Watches left'], rows)],
    targets: [
      {
        claim: `The heap after the soak: at most ${TOLERANCE / 1000} KB above its start`,
        measured: `${number(growth / 1000)} KB`,
        isMet: growth <= TOLERANCE,
      },
      {
        claim: 'Watches after the soak: none',
        measured: count(last.watches),
        isMet: last.watches === 0,
      },
    ],
  };
};
