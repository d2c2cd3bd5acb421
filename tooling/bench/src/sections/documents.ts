import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { docx, pdf, pptx, xlsx } from '../../../../packages/documents/src/documents.fixture.ts';
import { figureOf } from '../harness/rounds.ts';
import { argumentsFor, ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost, number, roundsNote, spread, table } from '../report/markdown.ts';
import type { Section } from './section.ts';

const DOCUMENTS = 500;
const PAGES = 5;
const QUERY = 'SF-499-2-7';
const WORDS = 'the insurer pays for parts and labour once an estimate is agreed in writing'.split(
  ' ',
);
const run = promisify(execFile);

/** Half are PDFs, and the rest Word, slides and sheets. Each has 200 lines, all different. */
function documentOf(n: number): [name: string, bytes: Uint8Array] {
  const pages = Array.from({ length: PAGES }, (_, page) =>
    Array.from({ length: 40 }, (_, line) => {
      const words = WORDS.map((_, at) => WORDS[(n + at * (line + 1)) % WORDS.length]);
      return `Claim SF-${n}-${page}-${line} says ${words.slice(3).join(' ')}.`;
    }),
  );
  if (n % 2 === 1) return [`${n}.pdf`, pdf(pages.map((lines) => lines.join('\n')))];
  if (n % 10 === 0) return [`${n}.xlsx`, xlsx({ All: pages.flat().map((it) => it.split(' ')) })];
  if (n % 10 === 2) return [`${n}.pptx`, pptx(pages.map((lines) => ['Claims', lines.join(' ')]))];
  return [`${n}.docx`, docx(pages.flat())];
}

async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function callTool(client: Client, name: string, input: object): Promise<string> {
  return (await client.request('tools/call', { name, arguments: input })).content?.[0]?.text ?? '';
}

/** Asks again while a search runs out of time, as a model would. */
async function search(client: Client): Promise<void> {
  let found: string;
  do found = await callTool(client, 'search_resources', { query: QUERY });
  while (found.includes('out of time'));
  assert.match(found, /^file:\/\/\/499\.pdf:\d+: \[page 3\]/);
}

async function round(folder: string, paths: string[], settings: Settings) {
  const cores = Math.min(availableParallelism(), 4);
  const cwd = join(folder, 'text');
  const floor = argumentsFor({ name: 'floor-documents' }, settings);
  const share = (core: number) => paths.filter((_, at) => Math.floor(at / 10) % cores === core);
  const alone = await elapsedMs(() =>
    Promise.all(
      Array.from({ length: cores }, (_, core) =>
        run(process.execPath, [...floor, ...share(core)], { cwd }),
      ),
    ),
  );
  const rg = await elapsedMs(() => run(rgPath, ['-SFn', QUERY, '.'], { cwd }));

  rmSync(join(folder, 'cache'), { recursive: true, force: true });
  const program = { name: 'ours-documents', workload: { templates: 0, folder } } as const;
  let server = await ServerProcess.start(program, settings);
  let client = await server.connect('stdio');
  const readNote = async () =>
    assert.equal(await callTool(client, 'read_resource', { uri: 'file:///note.txt' }), 'Small');
  await readNote();
  const searching = elapsedMs(() => search(client));
  const reads: number[] = [];
  while (!(await Promise.race([searching, sleep(100)]))) reads.push(await elapsedMs(readNote));
  await server.stop();

  server = await ServerProcess.start({ ...program, variant: 'restart' }, settings);
  client = await server.connect('stdio');
  const restarted = await elapsedMs(() => search(client));
  const again = await elapsedMs(() => search(client));
  await server.stop();
  return { alone, first: await searching, rg, restarted, again, reads };
}

export const documentSearch: Section = async (settings) => {
  const rounds = settings.quick ? 1 : 5;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-resources-bench-')));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  for (const name of ['drive', 'text']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'drive/note.txt'), 'Small');
  const paths = Array.from({ length: DOCUMENTS }, (_, n) => {
    const [name, bytes] = documentOf(n);
    writeFileSync(join(folder, 'drive', name), bytes);
    return join(folder, 'drive', name);
  });

  const results: Awaited<ReturnType<typeof round>>[] = [];
  while (results.length < rounds) results.push(await round(folder, paths, settings));
  const of = (name: 'alone' | 'first' | 'rg' | 'restarted' | 'again') =>
    figureOf(results.map((result) => result[name]));
  const reads = figureOf(results.flatMap((result) => result.reads));
  return {
    blocks: [
      table(
        ['', `Time for ${DOCUMENTS} documents`],
        [
          ['The converters alone', spread(of('alone'), 'ms')],
          ['The first search', spread(of('first'), 'ms')],
          ['`rg` on their text', spread(of('rg'), 'ms')],
          ['The first search after a restart', spread(of('restarted'), 'ms')],
          ['The next search', spread(of('again'), 'ms')],
        ],
      ),
      `${roundsNote(rounds)} During the first search, a small read took ${number(reads.median)} ms, and at worst ${number(reads.max)} ms.`,
    ],
    targets: [
      atMost(
        'The first search',
        of('first').median / of('alone').median,
        1.25,
        'the converters alone',
      ),
      atMost('After a restart', of('restarted').median / of('rg').median, 3, '`rg` on their text'),
    ],
  };
};
