import { measureReads, type Pace, type ReadLoad } from '../harness/read-cost.ts';
import { medianOf } from '../harness/rounds.ts';
import { contendersOn } from '../harness/settings.ts';
import type { Era } from '../load/client.ts';
import { atMost, roundsNote, spread, table } from '../report/markdown.ts';
import { USUAL } from '../workload.ts';
import { oursOver, type Section, standingsTable } from './section.ts';

interface Row extends Omit<ReadLoad, 'era'> {
  readonly name: string;
  /** The most that a read may cost over the floor, in each era that has a target. */
  readonly limits: Partial<Record<Era, number>>;
}

export const STDIO: Row = {
  name: 'stdio, 64 in flight',
  transport: 'stdio',
  connections: 1,
  inFlight: 64,
  limits: { modern: 1.25 },
};
export const HTTP: Row = {
  name: 'HTTP, 32 connections',
  transport: 'http',
  connections: 32,
  inFlight: 1,
  limits: { modern: 1.25, legacy: 1.5 },
};
export const WEBSOCKET: Row[] = [
  {
    name: 'WebSocket, 64 in flight',
    transport: 'websocket',
    connections: 1,
    inFlight: 64,
    limits: { modern: 1.5 },
  },
  {
    name: 'WebSocket, 32 connections',
    transport: 'websocket',
    connections: 32,
    inFlight: 1,
    limits: { modern: 1.5 },
  },
];

const FULL: Pace = { warmUpMs: 3000, rounds: 41, roundMs: 200 };
const QUICK: Pace = { warmUpMs: 1000, rounds: 3, roundMs: 300 };

export function reads(era: Era, ...rows: Row[]): Section {
  return async (settings) => {
    const pace = settings.quick ? QUICK : FULL;
    const results = [];
    for (const row of rows) {
      const readers = contendersOn(row.transport, settings).map((contender) => ({
        contender,
        ...USUAL,
      }));
      results.push({ ...row, bars: await measureReads(readers, { ...row, era }, pace, settings) });
    }
    const [first] = results;
    return {
      blocks: [
        ...results.map(({ name, bars }) =>
          standingsTable(`CPU for a ${era} read: ${name}`, 'µs', bars),
        ),
        roundsNote(pace.rounds),
      ],
      targets: results.flatMap(({ name, bars, limits: { [era]: limit } }) =>
        limit ? atMost(name, oursOver('floor', bars), limit, 'the floor') : [],
      ),
      panel: first && { title: `CPU for a read: ${first.name}`, unit: 'µs', bars: first.bars },
    };
  };
}

export const middleware: Section = async (settings) => {
  const pace = settings.quick ? QUICK : FULL;
  const readers = [false, true].map((middleware) => ({
    contender: 'ours' as const,
    ...USUAL,
    middleware,
  }));
  const results = await measureReads(readers, { ...STDIO, era: 'modern' }, pace, settings);
  const cost = (has: boolean) => medianOf(results, ({ middleware }) => middleware === has);
  const rows = results.map(({ middleware, figure }) => [
    middleware ? 'With' : 'Without',
    spread(figure, 'µs'),
  ]);
  return {
    blocks: [table(['', 'CPU for a read'], rows), roundsNote(pace.rounds)],
    targets: [atMost('A read through middleware', cost(true) / cost(false), 1.3, 'one without')],
  };
};
