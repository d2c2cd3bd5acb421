import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Client } from '../load/client.ts';
import { repeat } from '../load/traffic.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import type { Section } from './section.ts';

const SUBSCRIBERS = 1000;
const uri = 'db://orders/rows/1';

/** Connects one subscriber, which calls `onTold` once it knows of a change. */
type Join = (server: ServerProcess, n: number, onTold: () => void) => Promise<Client[]>;

const push =
  (nameOf: (n: number) => string): Join =>
  async (server, n, onTold) => {
    const client = await server.connect('http');
    await client.streamEvents(uri, nameOf(n), onTold);
    return [client];
  };

const subscribeAndRead: Join = async (server, _, onTold) => {
  const [listener, reader] = [await server.connect('http'), await server.connect('http')];
  await listener.subscribe(uri, () => reader.request('resources/read', { uri }).then(onTold));
  return [listener, reader];
};

const ENTRANTS = [
  { label: 'Ordinary subscribers, who each read it', join: subscribeAndRead },
  // Clients with different names never share a read.
  { label: 'Push, with a read for each', join: push((n) => `agent ${n}`) },
  { label: 'Push, to like callers, who share a read', join: push(() => 'agent') },
];

export const pushedEvents: Section = async (settings) => {
  const [rounds, changes] = settings.quick ? [2, 10] : [5, 30];
  const results = await interleave(ENTRANTS, rounds, async ({ join }) => {
    const server = await ServerProcess.start({ name: 'ours-events' }, settings);
    let [joined, untold, onAllTold] = [0, 0, () => {}];
    const onTold = () => void (--untold === 0 && onAllTold());
    const clients = await repeat(SUBSCRIBERS, () => join(server, joined++, onTold));
    const change = () => {
      untold = SUBSCRIBERS;
      const allTold = new Promise<void>((resolve) => (onAllTold = resolve));
      return Promise.all([server.ask('notify', uri, 1), allTold]);
    };
    for (let n = 0; n < 5; n++) await change();
    const start = performance.now();
    for (let n = 0; n < changes; n++) await change();
    const ms = (performance.now() - start) / changes;
    for (const client of clients.flat()) client.close();
    await server.stop();
    return ms;
  });

  const figures = results.map(({ label, samples }) => ({ label, figure: figureOf(samples) }));
  const of = (at: number) => medianOf(figures, ({ label }) => label === ENTRANTS[at]?.label);
  const rows = figures.map(({ label, figure }) => [label, spread(figure, 'ms')]);
  const subject = `An event for ${count(SUBSCRIBERS)} subscribers`;
  return {
    blocks: [table(['', `Until all ${count(SUBSCRIBERS)} are told`], rows), roundsNote(rounds)],
    targets: [atMost(subject, of(1) / of(0), 1.5, 'an update and a read for each')],
  };
};
