import assert from 'node:assert/strict';
import type { Era } from '../load/client.ts';
import type { Result } from '../load/link.ts';
import { freshRow, readRow, readRows, repeat } from '../load/traffic.ts';
import { type Figure, figureOf, interleave } from './rounds.ts';
import { ServerProcess } from './server-process.ts';
import type { Contender, Settings, Transport } from './settings.ts';

export interface ReadLoad {
  readonly transport: Transport;
  readonly era: Era;
  readonly connections: number;
  /** On each connection. */
  readonly inFlight: number;
}

export interface Reader {
  readonly contender: Contender;
  readonly templates: number;
  /** How many of them the reads go round. Default: all. */
  readonly inUse?: number;
  readonly middleware?: boolean;
}

export interface Pace {
  readonly warmUpMs: number;
  readonly rounds: number;
  readonly roundMs: number;
}

/** Unmeasured load before a round, which takes the cost of waking up and of new connections. */
const LEAD_IN_MS = 150;

/** Each reader's server CPU for one read, in microseconds. */
export async function measureReads(
  readers: readonly Reader[],
  { transport, era, connections, inFlight }: ReadLoad,
  { warmUpMs, rounds, roundMs }: Pace,
  settings: Settings,
): Promise<(Reader & { figure: Figure })[]> {
  const entrants = await Promise.all(
    readers.map(async (reader) => {
      const { contender, templates, inUse = templates, middleware } = reader;
      const name = `${contender}-${transport}` as const;
      const variant = `${inUse}-of-${templates}-templates-${connections}x${inFlight}${middleware ? '-middleware' : ''}`;
      const server = await ServerProcess.start(
        { name, workload: { templates, middleware }, variant },
        settings,
      );
      return { reader, server };
    }),
  );

  // Connections are opened for each round, since a server drops those that idle between rounds.
  async function round(server: ServerProcess, reader: Reader, ms: number): Promise<number> {
    const clients = await repeat(connections, () => server.connect(transport, era));
    function readFor(durationMs: number): Promise<number> {
      const end = performance.now() + durationMs;
      const isDone = (reads: number) => reads > 0 && performance.now() > end;
      return readRows(clients, { ...reader, inFlight }, isDone);
    }
    await readFor(LEAD_IN_MS);
    const cost = await server.cpuMicrosEach(() => readFor(ms));
    for (const client of clients) client.close();
    return cost;
  }

  const row = freshRow(1);
  const answers: Partial<Record<Contender, Result>> = {};
  for (const { reader, server } of entrants) {
    const client = await server.connect(transport, era);
    answers[reader.contender] = await readRow(client, row);
    client.close();
    await round(server, reader, warmUpMs);
  }
  if (answers.floor)
    assert.deepEqual(answers.floor, answers.ours, 'The floor must answer as we do.');

  const results = await interleave(entrants, rounds, ({ server, reader }) =>
    round(server, reader, roundMs),
  );
  for (const { server } of entrants) await server.stop();
  return results.map(({ reader, samples }) => ({
    ...reader,
    figure: figureOf(samples),
  }));
}
