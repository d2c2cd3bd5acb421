import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost, count, number, roundsNote, spread, table } from '../report/markdown.ts';
import { itemName, type Workload } from '../workload.ts';
import type { Report, Section } from './section.ts';

const PAGE_SIZE = 1000;
const FEW = 2000;
const MANY = 100_000;
const LIMIT = 1.5;

/** Fetches a page, checks every item, and returns the next cursor. */
async function fetchPage(
  client: Client,
  page: number,
  cursor?: string,
): Promise<string | undefined> {
  const { resources = [], nextCursor } = await client.request('resources/list', { cursor });
  assert.equal(resources.length, PAGE_SIZE);
  for (const [n, { uri }] of resources.entries())
    assert.equal(uri, `file:///${itemName(page * PAGE_SIZE + n)}`);
  return nextCursor;
}

async function measurePages(
  noun: string,
  workloadOf: (size: number) => Workload,
  settings: Settings,
): Promise<Report> {
  const rounds = settings.quick ? 3 : 9;
  const lists = [];
  for (const size of [FEW, MANY]) {
    const program = { name: 'ours-stdio', workload: workloadOf(size), variant: `${size}` } as const;
    const server = await ServerProcess.start(program, settings);
    const client = await server.connect('stdio');
    const last = size / PAGE_SIZE - 1;
    const start = performance.now();
    let cursor: string | undefined;
    for (let page = 0; page < last; page++) cursor = await fetchPage(client, page, cursor);
    await fetchPage(client, last, cursor);
    lists.push({ size, server, client, last, cursor, walkMs: performance.now() - start });
  }

  const entrants = lists.flatMap((list) => [
    { ...list, page: 0, cursor: undefined },
    { ...list, page: list.last },
  ]);
  const measure = async ({ server, client, page, cursor }: (typeof entrants)[number]) => {
    const micros = await server.cpuMicrosEach(async () => {
      let pages = 0;
      for (const end = performance.now() + 200; pages === 0 || performance.now() < end; pages++)
        await fetchPage(client, page, cursor);
      return pages;
    });
    return micros / 1000;
  };
  await interleave(entrants, 2, measure);
  const results = (await interleave(entrants, rounds, measure)).map((result) => ({
    ...result,
    figure: figureOf(result.samples),
  }));
  for (const { server } of lists) await server.stop();

  const rows = lists.map(({ size, walkMs }) => [
    `${count(size)} ${noun}`,
    ...results.filter((result) => result.size === size).map(({ figure }) => spread(figure, 'ms')),
    `${number(walkMs)} ms`,
  ]);
  const first = (n: number) => medianOf(results, ({ size, page }) => size === n && page === 0);
  const late = medianOf(results, ({ size, page }) => size === MANY && page > 0);
  const many = `${count(MANY)} ${noun}`;
  return {
    blocks: [
      table(
        ['', 'CPU for the first page', 'CPU for the last page', 'Time to list all, once'],
        rows,
      ),
      roundsNote(rounds),
    ],
    targets: [
      atMost(`The last page of ${many}`, late / first(MANY), LIMIT, 'the first'),
      atMost(`The first page of ${many}`, first(MANY) / first(FEW), LIMIT, `that of ${count(FEW)}`),
    ],
  };
}

export const staticPages: Section = (settings) =>
  measurePages('static resources', (statics) => ({ templates: 0, statics }), settings);

export const folderPages: Section = (settings) => {
  const root = mkdtempSync(join(tmpdir(), 'mcp-resources-bench-'));
  // On exit, so that a failed or interrupted run leaves nothing either.
  process.once('exit', () => rmSync(root, { recursive: true }));
  function fill(size: number): Workload {
    const folder = join(root, `${size}`);
    mkdirSync(folder);
    for (let n = 0; n < size; n++) writeFileSync(join(folder, itemName(n)), '');
    return { templates: 0, folder };
  }
  return measurePages('files', fill, settings);
};
