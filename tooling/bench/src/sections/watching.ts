import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import { count, number, roundsNote, spread, table } from '../report/markdown.ts';
import { itemName } from '../workload.ts';
import type { Section } from './section.ts';

const FILES = 100_000;
const LIMIT_MB = 120;
const SAMPLE_MS = 100;
const IDLE_CPU_MICROS = 3000;
const SHAPES = [
  { name: 'In 1 folder', pathOf: itemName },
  { name: 'In 1,000 folders', pathOf: (n: number) => `${n % 1000}/${itemName(n)}` },
  { name: 'In 10,100 folders', pathOf: (n: number) => `${n % 100}/${n % 10_000}/${itemName(n)}` },
];

/** A legacy client listens to the list from the start, so connecting is all that it takes. */
async function connectAndWatch(folder: string, lastFile: string, settings: Settings) {
  const program = { name: 'ours-stdio', workload: { templates: 0, folder } } as const;
  const server = await ServerProcess.start(program, settings);
  const start = performance.now();
  const client = await server.connect('stdio', 'legacy');
  const uri = `file:///${lastFile}`;
  await client.request('resources/read', { uri });
  const firstReadMs = performance.now() - start;

  // The scan is over when the server falls idle.
  let rss = 0;
  let cpu = Number.NEGATIVE_INFINITY;
  for (let idleSamples = 0; idleSamples < 3; await sleep(SAMPLE_MS)) {
    rss = Math.max(rss, await server.ask('rss'));
    const before = cpu;
    cpu = await server.ask('cpuMicros');
    idleSamples = cpu - before < IDLE_CPU_MICROS ? idleSamples + 1 : 0;
  }

  // A watcher that hears nothing would be lighter still.
  await new Promise<void>((heard) => {
    client.subscribe(uri, heard).then(() => writeFileSync(join(folder, lastFile), 'edited'));
  });
  await server.stop();
  return { megabytes: rss / 1e6, firstReadMs, cpuMs: cpu / 1000 };
}

export const watching: Section = async (settings) => {
  const rounds = settings.quick ? 1 : 3;
  const root = mkdtempSync(join(tmpdir(), 'mcp-resources-bench-'));
  process.once('exit', () => rmSync(root, { recursive: true }));
  const trees = SHAPES.map(({ name, pathOf }, index) => {
    const folder = join(root, `${index}`);
    for (let n = 0; n < FILES; n++) {
      mkdirSync(dirname(join(folder, pathOf(n))), { recursive: true });
      writeFileSync(join(folder, pathOf(n)), '');
    }
    return { name, folder, lastFile: pathOf(FILES - 1) };
  });

  const results = await interleave(trees, rounds, ({ folder, lastFile }) =>
    connectAndWatch(folder, lastFile, settings),
  );
  const rows = results.map(({ name, samples }) => [
    name,
    spread(figureOf(samples.map(({ megabytes }) => megabytes)), 'MB'),
    spread(figureOf(samples.map(({ firstReadMs }) => firstReadMs)), 'ms'),
    spread(figureOf(samples.map(({ cpuMs }) => cpuMs)), 'ms'),
  ]);
  const most = Math.max(...results.flatMap(({ samples }) => samples.map((one) => one.megabytes)));
  const files = `${count(FILES)} files`;
  return {
    blocks: [
      table([files, 'Greatest RSS', 'Connect and first read', 'CPU to start and scan'], rows),
      roundsNote(rounds),
    ],
    targets: [
      {
        claim: `RSS while watching ${files}: under ${LIMIT_MB} MB`,
        measured: `${number(most)} MB`,
        isMet: most < LIMIT_MB,
      },
    ],
  };
};
