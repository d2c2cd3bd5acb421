import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { figureOf, interleave } from '../harness/rounds.ts';
import { argumentsFor } from '../harness/server-process.ts';
import { type Contender, contendersOn, type Settings } from '../harness/settings.ts';
import { Client } from '../load/client.ts';
import { stdioLink } from '../load/stdio-link.ts';
import { freshRow, readRow } from '../load/traffic.ts';
import { atMost, roundsNote } from '../report/markdown.ts';
import { USUAL } from '../workload.ts';
import { oursOver, type Section, standingsTable } from './section.ts';

const TITLE = 'Process start to first answer';

async function firstAnswerMs(contender: Contender, settings: Settings): Promise<number> {
  const start = performance.now();
  const child = spawn(process.execPath, argumentsFor({ name: `${contender}-stdio` }, settings), {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const client = await Client.open(stdioLink(child.stdin, child.stdout), 'modern');
  const answer = await Promise.race([readRow(client, freshRow(USUAL.templates)), exited]);
  const elapsed = performance.now() - start;
  if (Array.isArray(answer)) throw new Error(`${contender}-stdio ended without an answer.`);
  client.close();
  await exited;
  return elapsed;
}

export const start: Section = async (settings) => {
  const rounds = settings.quick ? 5 : 21;
  const entrants = contendersOn('stdio', settings).map((contender) => ({ contender }));
  // The first start brings the files into the system's cache.
  for (const { contender } of entrants) await firstAnswerMs(contender, settings);
  const results = await interleave(entrants, rounds, ({ contender }) =>
    firstAnswerMs(contender, settings),
  );
  const bars = results.map(({ contender, samples }) => ({ contender, figure: figureOf(samples) }));
  return {
    blocks: [standingsTable(TITLE, 'ms', bars), roundsNote(rounds)],
    targets: [
      atMost('Start', oursOver('floor', bars), 1.35, 'the floor'),
      ...(settings.peers
        ? [
            atMost('Start', oursOver('sdk', bars), 0.75, 'the official SDK'),
            atMost('Start', oursOver('tmcp', bars), 1, 'tmcp'),
          ]
        : []),
    ],
    panel: { title: TITLE, unit: 'ms', bars },
  };
};
