import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Client } from '../load/client.ts';
import { atMost, count, number, roundsNote, spread, table } from '../report/markdown.ts';
import type { Section } from './section.ts';

const PAGE_SIZE = 100;
const FEW = 100;
const MANY = 1000;
const LIMIT = 1.5;

/** Each skill has five files of 4 kB. */
function fill(folder: string, size: number): void {
  const body = 'A line of instructions.\n'.repeat(170);
  for (let n = 0; n < size; n++) {
    const name = `skill-${String(n).padStart(4, '0')}`;
    const write = (path: string, text: string) => writeFileSync(join(folder, name, path), text);
    mkdirSync(join(folder, name, 'references'), { recursive: true });
    write('SKILL.md', `---\nname: ${name}\ndescription: Skill ${n}\n---\n${body}`);
    for (const file of 'abcd') write(`references/${file}.md`, body);
  }
}

async function fetchPage(client: Client, cursor?: string): Promise<string | undefined> {
  const page = await client.request('skills/list', { cursor });
  assert.equal(page.skills?.length, PAGE_SIZE);
  return page.nextCursor;
}

export const skillPages: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 9;
  const root = mkdtempSync(join(tmpdir(), 'mcp-resources-bench-'));
  process.once('exit', () => rmSync(root, { recursive: true }));

  const lists = [];
  for (const size of [FEW, MANY]) {
    const workload = { templates: 0, folder: join(root, `${size}`) };
    fill(workload.folder, size);
    const start = performance.now();
    const program = { name: 'ours-skills', workload, variant: `${size}` } as const;
    const server = await ServerProcess.start(program, settings);
    const startMs = performance.now() - start;
    const client = await server.connect('stdio');
    let last: string | undefined;
    for (let page = 1; page < size / PAGE_SIZE; page++) last = await fetchPage(client, last);
    lists.push({ size, server, client, last, startMs });
  }

  const entrants = lists.flatMap((list) => [
    { ...list, cursor: undefined },
    { ...list, cursor: list.last },
  ]);
  const measure = async ({ server, client, cursor }: (typeof entrants)[number]) => {
    const micros = await server.cpuMicrosEach(async () => {
      for (let pages = 0; pages < 3; pages++) await fetchPage(client, cursor);
      return 3;
    });
    return micros / 1000;
  };
  await interleave(entrants, 2, measure);
  const results = (await interleave(entrants, rounds, measure)).map((result) => ({
    ...result,
    figure: figureOf(result.samples),
  }));
  for (const { server } of lists) await server.stop();

  const rows = lists.map(({ size, startMs }) => [
    `${count(size)} skills`,
    ...results.filter((result) => result.size === size).map(({ figure }) => spread(figure, 'ms')),
    `${number(startMs)} ms`,
  ]);
  const first = (n: number) => medianOf(results, ({ size }) => size === n);
  const claim = `A page among ${count(MANY)} skills`;
  return {
    blocks: [
      table(['', 'CPU for the first page', 'CPU for the last page', 'Time to start, once'], rows),
      roundsNote(rounds),
    ],
    targets: [atMost(claim, first(MANY) / first(FEW), LIMIT, `one among ${count(FEW)}`)],
  };
};
