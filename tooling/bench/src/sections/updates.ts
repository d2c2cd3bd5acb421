import assert from 'node:assert/strict';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import { freshRow, repeat } from '../load/traffic.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { USUAL } from '../workload.ts';
import { openIdleStreams } from './memory.ts';
import { oursOver, type Section, standingsTable } from './section.ts';

const SUBSCRIBERS = 10_000;

interface Audience {
  /** Has the server send so many updates, and waits until every subscriber has had them all. */
  update(times: number): Promise<void>;
  close(): void;
}

/** Opens HTTP listen streams, all for one URI. */
async function gather(server: ServerProcess, size: number): Promise<Audience> {
  const { uri } = freshRow(USUAL.templates);
  let sent = 0;
  let delivered = 0;
  let onAllDelivered = () => {};
  const clients = await repeat(size, async () => {
    let received = 0;
    const client = await server.connect('http');
    await client.subscribe(uri, () => {
      assert(++received <= sent, 'A subscriber was told twice.');
      if (++delivered === sent * size) onAllDelivered();
    });
    return client;
  });
  return {
    async update(times) {
      sent += times;
      const allDelivered = new Promise<void>((resolve) => {
        onAllDelivered = resolve;
      });
      await Promise.all([server.ask('notify', uri, times), allDelivered]);
    },
    close() {
      for (const client of clients) client.close();
    },
  };
}

export const fanOut: Section = async (settings) => {
  const [rounds, updates] = settings.quick ? [1, 5] : [3, 15];
  const entrants = (['floor', 'ours'] as const).map((contender) => ({ contender }));
  // One server at a time, since two audiences would need over 20,000 file descriptors here.
  const results = await interleave(entrants, rounds, async ({ contender }) => {
    const server = await ServerProcess.start({ name: `${contender}-http` }, settings);
    const audience = await gather(server, SUBSCRIBERS);
    await audience.update(3);
    const micros = await server.cpuMicrosEach(async () => {
      for (let n = 0; n < updates; n++) await audience.update(1);
      return updates;
    });
    audience.close();
    await server.stop();
    return micros / 1000;
  });
  const bars = results.map(({ contender, samples }) => ({ contender, figure: figureOf(samples) }));
  const subject = `update to ${count(SUBSCRIBERS)} subscribers`;
  return {
    blocks: [standingsTable(`CPU for one ${subject}`, 'ms', bars), roundsNote(rounds)],
    targets: [atMost(`One ${subject}`, oursOver('floor', bars), 1.5, 'the floor')],
  };
};

/** Few enough that the subscriber never counts as slow, which would merge its updates. */
const BURST = 100;
const BURSTS = 100;

export const oneSubscriber: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 15;
  const entrants = [];
  for (const streams of [1, SUBSCRIBERS]) {
    const server = await ServerProcess.start(
      { name: 'ours-http', variant: `${streams}` },
      settings,
    );
    const others = await openIdleStreams(server, streams - 1);
    entrants.push({ streams, server, others, audience: await gather(server, 1) });
  }
  const measure = ({ server, audience }: { server: ServerProcess; audience: Audience }) =>
    server.cpuMicrosEach(async () => {
      for (let n = 0; n < BURSTS; n++) await audience.update(BURST);
      return BURSTS * BURST;
    });
  await interleave(entrants, 2, measure);
  const results = (await interleave(entrants, rounds, measure)).map(({ streams, samples }) => ({
    streams,
    figure: figureOf(samples),
  }));
  for (const { server, others, audience } of entrants) {
    for (const client of [audience, ...others]) client.close();
    await server.stop();
  }

  const among = (n: number) => medianOf(results, ({ streams }) => streams === n);
  const rows = results.map(({ streams, figure }) => [count(streams), spread(figure, 'µs')]);
  const subject = `An update to one subscriber among ${count(SUBSCRIBERS)}`;
  return {
    blocks: [table(['Subscribers', 'CPU for an update to one of them'], rows), roundsNote(rounds)],
    targets: [atMost(subject, among(SUBSCRIBERS) / among(1), 1.25, 'one alone')],
  };
};
