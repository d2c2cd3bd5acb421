import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { type Figure, figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import { atMost, count, number, roundsNote, spread, table, times } from '../report/markdown.ts';
import type { Workload } from '../workload.ts';
import type { Section } from './section.ts';

const FILES = 10_000;
const MB = 1e6;

/** A folder of these files, which is removed on exit. */
function makeFolder(files: Iterable<readonly [path: string, text: string]>): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-resources-bench-')));
  process.once('exit', () => rmSync(root, { recursive: true }));
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

async function serve(workload: Omit<Workload, 'templates'>, settings: Settings) {
  const program = { name: 'ours-files', workload: { templates: 0, ...workload } } as const;
  const server = await ServerProcess.start(program, settings);
  const client = await server.connect('stdio');
  const call = async (name: string, input: object): Promise<string> => {
    const { content = [] } = await client.request('tools/call', { name, arguments: input });
    return content.map(({ text }) => text).join('\n');
  };
  return { server, call, search: (input: object) => call('search_resources', input) };
}

/** The time of each job, which must give a text that fits its `expected`. */
async function timesOf<Name extends string>(
  jobs: Record<Name, readonly [run: () => Promise<string>, expected: RegExp]>,
  rounds: number,
): Promise<Record<Name, Figure>> {
  const entrants = (Object.keys(jobs) as Name[]).map((name) => ({ name }));
  const measure = async ({ name }: { name: Name }) => {
    const [run, expected] = jobs[name];
    const start = performance.now();
    const text = await run();
    const elapsed = performance.now() - start;
    assert.match(text, expected);
    assert.doesNotMatch(text, /out of time/);
    return elapsed;
  };
  await interleave(entrants, 1, measure);
  const results = await interleave(entrants, rounds, measure);
  const figures = results.map(({ name, samples }) => [name, figureOf(samples)]);
  return Object.fromEntries(figures);
}

/** What a model pays for the tree of this repository's packages. */
export const listTree: Section = async (settings) => {
  // Relative to the built `dist/main.js`.
  const folder = fileURLToPath(new URL('../../../packages', import.meta.url));
  const { server, call } = await serve({ folder }, settings);
  const whole = await call('list_resources', {});
  const top = await call('list_resources', { depth: 1 });
  await server.stop();
  assert.doesNotMatch(whole, /is closed|For more/);
  const paths = (await promisify(execFile)(rgPath, ['--files'], { cwd: folder })).stdout;
  const rows = { '`rg --files`': paths, 'The whole tree': whole, 'Its top level': top };
  return {
    blocks: [
      table(
        [`\`packages/\`, ${count(paths.split('\n').length - 1)} files`, 'Characters'],
        Object.entries(rows).map(([name, text]) => [name, count(text.length)]),
      ),
    ],
    targets: [atMost('The whole tree', whole.length / paths.length, 1.25, '`rg --files`')],
  };
};

/** Ranked search on the Cranfield collection, each abstract a Markdown file under its title. */
export const rankedSearch: Section = async (settings) => {
  const vectors = process.env.TEST_VECTORS;
  if (!vectors) return { blocks: ['Skipped, as `TEST_VECTORS` is not set.'], targets: [] };
  const rows = <Row>(name: string): Row[] =>
    readFileSync(join(vectors, 'cranfield', `${name}.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const documents = rows<{ id: number; title: string; text: string }>('documents');
  const queries = rows<{ text: string; relevant: number[] }>('queries');
  const folder = makeFolder(
    documents.map(({ id, title, text }) => [`${id}.md`, `# ${title}\n\n${text}\n`]),
  );
  const { server, search } = await serve({ folder }, settings);

  const gain = (isRelevant: boolean[]) =>
    isRelevant.slice(0, 10).reduce((sum, is, rank) => sum + Number(is) / Math.log2(rank + 2), 0);
  let [ndcg, longest, empty] = [0, 0, 0];
  for (const { text, relevant } of queries) {
    const result = await search({ query: text, mode: 'ranked' });
    const ids = Array.from(result.matchAll(/^file:\/\/\/(\d+)\.md/gm), ([, id]) => Number(id));
    // A second passage of one abstract takes a place, and gains nothing.
    const found = ids.map((id, rank) => relevant.includes(id) && ids.indexOf(id) === rank);
    ndcg += gain(found) / gain(relevant.map(() => true)) / queries.length;
    longest = Math.max(longest, result.length);
    if (ids.length === 0) empty++;
  }
  await server.stop();
  return {
    blocks: [
      `${queries.length} queries on the ${count(documents.length)} abstracts of Cyril Cleverdon's Cranfield collection, through \`search_resources\`.`,
    ],
    targets: [
      { claim: 'nDCG@10: at least 0.41', measured: ndcg.toFixed(3), isMet: ndcg >= 0.41 },
      { claim: 'Empty results: none', measured: String(empty), isMet: empty === 0 },
      {
        claim: 'Ten hits: at most 3,000 characters',
        measured: count(longest),
        isMet: longest <= 3000,
      },
    ],
  };
};

/** The word of a rank in a made-up language. */
function wordAt(rank: number): string {
  const syllables = ['ba', 'ko', 'ru', 'mi', 'ta', 'no', 'vu', 'pa', 'do', 'zu', 'ga', 'fo'];
  return Array.from(
    (rank + 144).toString(12),
    (digit) => syllables[Number.parseInt(digit, 12)],
  ).join('');
}

/** Files of 10 KB, one in twenty of them Python. Their words are as unevenly common as in real prose. */
function* prose(): Generator<[string, string]> {
  const words = Array.from({ length: 30_000 }, (_, rank) => wordAt(rank));
  let seed = 1;
  const word = () => {
    seed = (seed * 48_271) % 0x7fffffff;
    return words[Math.floor(words.length ** (seed / 0x7fffffff)) - 1];
  };
  const line = (length: number) => Array.from({ length }, word).join(' ');
  for (let n = 0; n < FILES; n++) {
    let text = n % 500 === 0 ? 'A needle.\n' : '';
    for (let row = 0; text.length < 10_000; row++)
      text += row % 15 ? `${line(10)}\n` : `\n# ${line(4)}\n`;
    yield [`part${Math.floor(n / 100)}/file${n}.${n % 20 ? 'md' : 'py'}`, text];
  }
}

/** Each mode on 100 MB, beside ripgrep. */
export const searchModes: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 9;
  const folder = makeFolder(prose());
  const { server, search } = await serve({ folder }, settings);
  const rg = async (...args: string[]) =>
    (await promisify(execFile)(rgPath, ['-SF', ...args, '.'], { cwd: folder })).stdout;
  // Nearly every file has the first of these words, and a few hundred have the last.
  const question = [40, 90, 200, 500, 1500, 4000].map(wordAt).join(' ');
  const rare = wordAt(20_000);

  await server.ask('startSamplingRss');
  const time = await timesOf(
    {
      literal: [() => rg('-n', 'needle'), /needle/],
      lines: [() => search({ query: 'needle' }), /needle/],
      ranked: [() => search({ query: question, mode: 'ranked' }), /^(?:file:.*\n?){10}$/],
      rgGlob: [() => rg('-n', '-g', '*.py', 'needle'), /needle/],
      glob: [() => search({ query: 'needle', glob: '*.py' }), /needle/],
      rgCount: [() => rg('-c', rare), /:1/],
      files: [() => search({ query: rare, mode: 'files' }), /hits in \d+ resources/],
    },
    rounds,
  );
  const peak = (await server.ask('peakRss')) / MB;
  const characters = [await search({ query: rare, mode: 'files' }), await rg('-c', rare)];
  await server.stop();

  const row = (name: string, ours: Figure, flags: string, theirs: Figure) => [
    name,
    spread(ours, 'ms'),
    `\`rg ${flags}\`, ${spread(theirs, 'ms')}`,
    times(ours.median / theirs.median),
  ];
  return {
    blocks: [
      table(
        [`${count(FILES)} files, 100 MB`, '`search_resources`', 'Beside', 'Ratio'],
        [
          row('Lines', time.lines, '-n', time.literal),
          row('Lines in `*.py`', time.glob, "-g '*.py'", time.rgGlob),
          row("`mode: 'files'`", time.files, '-c', time.rgCount),
          row("`mode: 'ranked'`, six words", time.ranked, '-n', time.literal),
        ],
      ),
      `${roundsNote(rounds)} The result of \`mode: 'files'\` has ${characters.map(({ length }) => count(length)).join(' characters, and that of `rg -c` ')}.`,
    ],
    targets: [
      atMost('A ranked search', time.ranked.median / time.literal.median, 20, 'a literal `rg`'),
      {
        claim: "The server's greatest RSS: under 300 MB",
        measured: `${number(peak)} MB`,
        isMet: peak < 300,
      },
    ],
  };
};

/** What middleware adds to a search of a 12 MB log, and to a read of 20 of its lines. */
export const toolsBehindMiddleware: Section = async (settings) => {
  const rounds = settings.quick ? 21 : 61;
  const lineAt = (n: number) =>
    `${n} ${n % 5000 ? 'INFO' : 'ERROR'} ${'an ordinary request '.repeat(5)}\n`;
  const log = Array.from({ length: 107_000 }, (_, n) => lineAt(n + 1)).join('');
  const folder = makeFolder([['app.log', log]]);
  const plain = await serve({ folder }, settings);
  const used = await serve({ folder, middleware: true }, settings);
  const traced = await serve({ folder, traced: true }, settings);

  const jobs = [
    ['A search', 'search_resources', { query: 'ERROR' }, /105000 ERROR/],
    [
      '20 lines',
      'read_resource',
      { uri: 'file:///app.log', startLine: 100_000, lines: 20 },
      /100019/,
    ],
  ] as const;
  const results = [];
  for (const [name, tool, input, expected] of jobs) {
    const job = ({ call }: typeof plain) => [() => call(tool, input), expected] as const;
    const all = { plain: job(plain), used: job(used), traced: job(traced) };
    results.push({ name, ...(await timesOf(all, rounds)) });
  }
  for (const { server } of [plain, used, traced]) await server.stop();
  return {
    blocks: [
      table(
        ['A log of 12 MB', 'No middleware', '`server.use`', '`instrument`'],
        results.map(({ name, plain, used, traced }) => [
          name,
          ...[plain, used, traced].map((figure) => spread(figure, 'ms')),
        ]),
      ),
      roundsNote(rounds),
    ],
    targets: results.flatMap(({ name, plain, used, traced }) => [
      atMost(`${name} behind \`server.use\``, used.median / plain.median, 1.25, 'the time without'),
      atMost(
        `${name} behind \`instrument\``,
        traced.median / plain.median,
        1.25,
        'the time without',
      ),
    ]),
  };
};
