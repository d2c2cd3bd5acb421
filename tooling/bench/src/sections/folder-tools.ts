import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { argumentsFor, ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import { Client } from '../load/client.ts';
import { stdioLink } from '../load/stdio-link.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { oursOver, type Section, standingsTable } from './section.ts';

type Reader = 'floor' | 'sdk' | 'ours';

const FILES_TO_READ = 5000;
const FILES_TO_SEARCH = 100_000;
const IN_FLIGHT = 16;

const pathOf = (n: number) => `src/part${Math.floor(n / 100)}/file${n}.ts`;
const textOf = (n: number) =>
  `export const value${n} = ${n};\n${'// An ordinary line of code.\n'.repeat(30)}`;

/** A folder like a repository, with a `.gitignore`. It is removed on exit. */
function makeFolder(files: number): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-resources-bench-')));
  process.once('exit', () => rmSync(root, { recursive: true }));
  writeFileSync(join(root, '.gitignore'), 'node_modules\ndist\n*.log\n');
  for (let n = 0; n < files; n++) {
    const path = join(root, pathOf(n));
    if (n % 100 === 0) mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, textOf(n));
  }
  return root;
}

async function callTool(client: Client, name: string, input: object): Promise<string | undefined> {
  const { content } = await client.request('tools/call', { name, arguments: input });
  return content?.[0]?.text;
}

const programOf = (reader: Reader, folder: string) =>
  ({ name: `${reader}-files`, workload: { templates: 0, folder } }) as const;

async function readFile(client: Client, reader: Reader, folder: string, n: number): Promise<void> {
  const text = await (reader === 'sdk'
    ? callTool(client, 'read_text_file', { path: join(folder, pathOf(n)) })
    : callTool(client, 'read_resource', { uri: `file:///${pathOf(n)}` }));
  assert.equal(text, textOf(n));
}

async function firstAnswerMs(reader: Reader, folder: string, settings: Settings): Promise<number> {
  const start = performance.now();
  const child = spawn(
    process.execPath,
    argumentsFor({ ...programOf(reader, folder), variant: 'start' }, settings),
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const client = await Client.open(stdioLink(child.stdin, child.stdout), 'legacy');
  await readFile(client, reader, folder, 0);
  const elapsed = performance.now() - start;
  client.close();
  await once(child, 'exit');
  return elapsed;
}

export const folderReads: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 11;
  const folder = makeFolder(FILES_TO_READ);
  const readers: Reader[] = settings.peers ? ['floor', 'sdk', 'ours'] : ['floor', 'ours'];
  const entrants: { contender: Reader; server: ServerProcess; client: Client }[] = [];
  for (const contender of readers) {
    const server = await ServerProcess.start(programOf(contender, folder), settings);
    entrants.push({ contender, server, client: await server.connect('stdio', 'legacy') });
  }
  const readAll = ({ contender, server, client }: (typeof entrants)[number]) =>
    server.cpuMicrosEach(async () => {
      let next = 0;
      const lane = async () => {
        while (next < FILES_TO_READ) await readFile(client, contender, folder, next++);
      };
      await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
      return FILES_TO_READ;
    });
  const standings = (results: { contender: Reader; samples: number[] }[]) =>
    results.map(({ contender, samples }) => ({ contender, figure: figureOf(samples) }));

  await interleave(entrants, 1, readAll);
  const cpu = standings(await interleave(entrants, rounds, readAll));
  for (const { server } of entrants) await server.stop();
  const start = standings(
    await interleave(entrants, rounds, ({ contender }) =>
      firstAnswerMs(contender, folder, settings),
    ),
  );
  return {
    blocks: [
      standingsTable(`CPU to read one of ${count(FILES_TO_READ)} files with a tool`, 'µs', cpu),
      standingsTable('Start to the first file read', 'ms', start),
      `${roundsNote(rounds)} A legacy client on stdio, with ${IN_FLIGHT} reads in flight. The floor only calls \`readFile\`, and the official SDK is \`@modelcontextprotocol/server-filesystem\`.`,
    ],
    targets: [
      atMost('A read', oursOver('floor', cpu), 1.5, 'the floor'),
      ...(settings.peers
        ? [atMost('The first read', oursOver('sdk', start), 0.6, 'the official server')]
        : []),
    ],
  };
};

export const folderSearch: Section = async (settings) => {
  const rounds = settings.quick ? 5 : 15;
  const folder = makeFolder(FILES_TO_SEARCH);
  const server = await ServerProcess.start(programOf('ours', folder), settings);
  const client = await server.connect('stdio');
  const query = 'const value4242';
  const alone = async () =>
    (await promisify(execFile)(rgPath, ['-SFn', query, '.'], { cwd: folder })).stdout;
  const entrants = [
    { name: '`rg` alone', search: alone },
    { name: '`search_resources`', search: () => callTool(client, 'search_resources', { query }) },
  ];
  const measure = async ({ search }: (typeof entrants)[number]) => {
    const start = performance.now();
    assert.equal((await search())?.trim().split('\n').length, 11);
    return performance.now() - start;
  };
  await interleave(entrants, 1, measure);
  const results = (await interleave(entrants, rounds, measure)).map(({ name, samples }) => ({
    name,
    figure: figureOf(samples),
  }));
  await server.stop();
  const [rg, ours] = entrants.map(({ name }) =>
    medianOf(results, (result) => result.name === name),
  );
  return {
    blocks: [
      table(
        ['', `Time to search ${count(FILES_TO_SEARCH)} files`],
        results.map(({ name, figure }) => [name, spread(figure, 'ms')]),
      ),
      roundsNote(rounds),
    ],
    targets: [atMost('A search', Number(ours) / Number(rg), 1.5, '`rg` alone')],
  };
};
