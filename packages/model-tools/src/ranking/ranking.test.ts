import { expect, test } from 'vitest';
import { Bm25 } from './bm25.ts';
import { passagesOf } from './passages.ts';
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

const passages = (text, isMarkdown = true) => [...passagesOf(text.split('\n'), 1, isMarkdown)];

test('a Markdown section is a passage, under its headings', () => {
  const text = 'top\n# A\n## B\nb\n```sh\n# no\n```\n## C\nc\n\nD\n===\nd\n# E';
  expect(passages(text).map(({ line, headings }) => [line, ...headings])).toEqual([
    [1],
    [4, 'A', 'B'],
    [9, 'A', 'C'],
    [12, 'D'],
    [14, 'E'],
  ]);
  expect(passages(text, false)).toHaveLength(1);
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
