import { expect, test } from 'vitest';
import { Bm25 } from './bm25.ts';
import { Outline } from './passages.ts';
import { repeatsLast } from './repeats.ts';
import { snippetOf } from './snippet.ts';
import { OTHER, Terms } from './terms.ts';

/** As a search sees a text: only what the pattern matches. */
function termsFound(query, text) {
  const terms = new Terms(query);
  const matches = text.match(new RegExp(terms.pattern(), 'giu')) ?? [];
  return terms.in(matches.join(' ')).flatMap((term) => (term === OTHER ? [] : terms.words[term]));
}

test.each([
  ['studies', 'We study it', ['studies']],
  ['hoping', 'a hope', ['hoping']],
  ['probable', 'the probability', ['probable']],
  ['retries', 'retry', ['retries']],
  ['user name', 'getUserName(user_id)', ['user', 'name', 'user']],
  ['server', 'HTTPServer', ['server']],
  ['websocket', 'a WebSocket', ['websocket']],
  ['maxRetries', 'MAX_RETRY', ['max', 'retries']],
  ['cafe', 'CAFÉ, cafe\u0301', ['cafe', 'cafe']],
  ['Résumé', 'resume', ['resume']],
  ['cat', 'location, category', []],
  ['how do I use it', 'how it is used', ['use']],
  ['to be', 'to be', ['to', 'be']],
  ['如何备份数据', '每天对数据进行备份', ['数据', '备份']],
  ['\u0301 数据', '对数据', ['数据']],
  ['東京の天気', '明日の天気は東京で晴れ', ['天気', '東京']],
])('%s finds in "%s" %j', (query, text, words) => {
  expect(termsFound(query, text)).toEqual(words);
});

const nowhere = () => undefined;
const passages = (text, type = 'text/markdown', placeOf = nowhere) => [
  ...new Outline(type).passages(text.split('\n'), 1, placeOf),
];

test('a Markdown section is a passage, under its headings', () => {
  const text = 'top\n# A\n## B\nb\n```sh\n# no\n```\n## C\nc\n\nD\n===\nd\n# E';
  expect(passages(text).map(({ line, headings }) => [line, ...headings])).toEqual([
    [1],
    [4, 'A', 'B'],
    [9, 'A', 'C'],
    [12, 'D'],
    [14, 'E'],
  ]);
});

test.each([
  ['text/markdown', '# A\n```\n```js\n# no\n```\n## B ##', ['A', 'B']],
  ['text/markdown', '# A\n```\n    ```\n# no\n```', ['A']],
  ['text/markdown', '# A\n- ```sh\n  x\n  ```\n# B', ['B']],
  ['text/markdown', '# A\n```x``` is code\n# B', ['B']],
  ['text/markdown', '---\n# no\n\ntitle: no\n---', []],
  ['text/markdown', '# A\n<!--\n# no\n-->\n<pre>\n# no\n</pre>\n<!-- x -->\n## B', ['A', 'B']],
  ['text/markdown', '# A\n\n- no\n---', ['A']],
  ['text/markdown', '# A\nB\n---', ['A', 'B']],
  ['text/markdown', '# A\n<h1 align="center">B</h1>', ['B']],
  ['text/x-rst', 'A\n===\n\nB\n---\n\nC\n```\n\nx\n\nD\n---', ['A', 'D']],
  ['text/x-rst', 'A\n---\n\nB\n~~~\n\nx\n\n.. _c:\nC\n^^^', ['A', 'B', 'C']],
  ['text/x-rst', '=====\n  A\n=====\n\nB\n=====\n\nC\n=====', ['A', 'C']],
  ['text/x-rst', 'A\n===\n\n# no\n\n::\n\n  no\n  ---\n\n----\n\n== ==\nno no\n== ==', ['A']],
  ['text/x-python', '# no\n\nno\n---', []],
  ['text/plain', '= AsciiDoc\n\n.no\n----\n# no\n----', []],
])('in %s, what follows %j stands under %j', (type, text, headings) => {
  expect(passages(`${text}\n\ntext`, type).at(-1).headings).toEqual(headings);
});

test('headings and code run on from one part of a text into the next', () => {
  const outline = new Outline('text/markdown');
  const under = (...lines) => [...outline.passages(lines, 1, nowhere)].map((p) => p.headings);
  expect(under('# A', '```', 'x')).toEqual([['A']]);
  expect(under('# no', '```', '## B', 'x', '', 'C')).toEqual([['A'], ['A', 'B']]);
  expect(under('===', 'x')).toEqual([[]]);
});

test.each([
  ['slide', ''],
  ['page', 'A'],
])('after a new %s, the heading is "%s"', (kind, heading) => {
  const placeOf = (line) => `${kind} ${line < 4 ? 1 : 2}`;
  expect(passages('\n## A\na\n\nb', 'text/markdown', placeOf).at(-1).headings.at(-1)).toBe(heading);
});

test('long texts and long lines are cut, and nothing is lost', () => {
  const text = `${'a line\n'.repeat(2000)}${'word '.repeat(5000)}\nend`;
  const pieces = passages(text).map(({ lines }) => lines.join(''));
  expect(pieces.join('')).toBe(text.replaceAll('\n', ''));
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(3100);
});

const bm25 = new Bm25(new Terms('green tea'), [[1, 1], ...Array(9).fill([1, 0])]);
const score = (text, path = '') => bm25.ofPassage(passages(text)[0], path);

test.each([
  ['a rare word', 'tea', 'green'],
  ['a heading', '# tea\nx', '# x\ntea'],
  ['words that stand together', 'green tea x', 'green x tea'],
  ['a short passage', 'tea', `tea ${'x '.repeat(200)}`],
])('%s counts for more', (_, better, worse) => {
  expect(score(better)).toBeGreaterThan(score(worse));
});

test('a path adds to a score, but makes none', () => {
  expect(score('green', 'tea.md')).toBeGreaterThan(score('green'));
  expect(score('x', 'tea.md')).toBe(0);
});

test('a snippet starts at the line that has the words, or near them in a long one', () => {
  const [short, long] = [`# H\n${'x\n'.repeat(90)}green tea\nis hot`, `${'x '.repeat(900)}tea`];
  expect(snippetOf(passages(short)[0], bm25, 100)).toEqual({
    line: 92,
    text: 'H — green tea is hot',
  });
  expect(snippetOf(passages(long)[0], bm25, 200).text).toMatch(/^….* tea$/);
});

test('a section that the query names is shown from its start, unless more stands further on', () => {
  const lineOf = (text) => snippetOf(passages(text)[0], bm25, 100).line;
  const filler = 'x\n'.repeat(90);
  expect(lineOf(`# Tea\nDefault: 4\n${filler}tea`)).toBe(2);
  expect(lineOf('# Tea\nDefault: 4\ngreen')).toBe(2);
  expect(lineOf(`# Tea\nDefault: 4\n${filler}green\n${filler}`)).toBe(93);
});

test('a snippet leaves out the row under a heading', () => {
  const [passage] = passages('Tea\n~~~\n\nis hot', 'text/x-rst');
  expect(snippetOf(passage, bm25, 100)).toEqual({ line: 4, text: 'Tea — is hot' });
});

test('a copy in other markup goes after all that is new', () => {
  const texts = ['Keep a bond in force', 'keep a **bond**\nin force.', 'Keep a bond in mind', 'x'];
  const order = repeatsLast(texts.map((text) => ({ text }))).map(({ text }) => texts.indexOf(text));
  expect(order).toEqual([0, 2, 3, 1]);
});
