import { posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { Globs } from './globs.ts';

const globs = (pattern, platform = posix) => new Globs('exclude', [pattern], platform);

test.each([
  ['*.md', 'a/b/c.md'],
  ['*.pem', 'KEY.PEM'],
  ['*.pem', '.hidden/.pem'],
  ['*.pem', 'line\nbreak/line\nbreak.pem'],
  ['*.{js,ts}', 'a.ts'],
  [' *.{ js, ts } ', 'a.ts'],
  ['{a b,c}d', 'a bd'],
  ['a//b/./c', 'a/b/c'],
  ['a\\[', 'a['],
  ['*(1).pdf', 'a (1).pdf'],
  ['drafts', 'a/drafts/b/c'],
  ['drafts/', 'drafts/c'],
  ['./drafts', 'drafts/c'],
  ['/drafts', 'drafts/c'],
  ['a/*/c', 'a/b/c/d'],
  ['a/**/*.md', 'a/c.md'],
  ['report (1).pdf', 'report (1).pdf'],
  ['app/(auth)/**', 'app/(auth)/page.tsx'],
  ['c++/a[|]b', 'c++/a|b'],
  ['"a" $b^', '"a" $b^'],
  ['[id].tsx', '[id].tsx'],
  ['v[0-9]', 'v1'],
  ['v[!0-9]', 'vx'],
  ['caf\u00e9', 'cafe\u0301'],
  ['cafe\u0301', 'caf\u00e9'],
])('%j covers the file %j', (pattern, path) => {
  expect(globs(pattern).covers(path, false)).toBe(true);
});

test.each([
  ['*.md', 'a.mdx'],
  ['drafts/', 'drafts'],
  ['./drafts', 'a/drafts/c'],
  ['/drafts', 'a/drafts'],
  ['drafts', 'drafts-old/c'],
  ['a/*.md', 'a/b/c.md'],
  ['v[!0-9]', 'v1'],
])('%j leaves the file %j', (pattern, path) => {
  expect(globs(pattern).covers(path, false)).toBe(false);
});

test('a backslash separates on Windows and escapes elsewhere', () => {
  expect(globs('.\\a\\*.md', win32).covers('a/b.md', false)).toBe(true);
  expect(globs('a\\?.md').covers('a?.md', false)).toBe(true);
  expect(globs('a\\?.md').covers('ab.md', false)).toBe(false);
});

test.each([
  ['docs/api/*.md', 'docs', true],
  ['docs/api/*.md', 'Docs/API', true],
  ['docs/api/*.md', 'docs/guide', false],
  ['docs/api', 'docs/api/v1', true],
  ['docs/**', 'docs-old', false],
  ['*.md', 'any/where', true],
  ['{a,b}/*.md', 'b', true],
  ['app/(auth)/*.ts', 'app/(auth)', true],
])('%j reaches into %j: %s', (pattern, folder, expected) => {
  expect(globs(pattern).reachesInto(folder)).toBe(expected);
});

test.each(['', '/', '!a', '../a', '~/a', 'C:\\a'])('%j is refused', (pattern) => {
  expect(() => globs(pattern, win32)).toThrow('exclude takes globs for paths inside the folder');
});

test.each(['*.{pem', '[a', '[z-a]', '*.@(pem|key)'])('%j is malformed', (pattern) => {
  expect(() => globs(pattern)).toThrow('exclude takes globs made of');
});

test.each([
  ['*.{key}', '"*.key"'],
  ['*.key *.pem', '"*.key" and "*.pem"'],
  ['*.key;*.pem', '"*.key" and "*.pem"'],
  ['*.key|*.pem', '"*.key" and "*.pem"'],
  ['*.key, *.{pem,crt}', '"*.key" and "*.{pem,crt}"'],
  ['*.key\r\n*.pem', '"*.key" and "*.pem"'],
  ['*.(key|pem)', '"*.{key,pem}"'],
  ['*.{key|pem}', '"*.{key,pem}"'],
  ['*.[key,pem]', '"*.{key,pem}"'],
  ['x/**.log', '"x/**/*.log"'],
  ['secret\\*', '"secret/*"'],
  ["'*.key'", '"*.key"'],
  ['.*\\.key$', '"*.key"'],
  ['secret,x', '"secret" and "x"'],
  ['.env *.pem', '".env" and "*.pem"'],
  ['secret/ private/', '"secret/" and "private/"'],
  ['secret\\keys', '"secret/keys"'],
  ['{id}', '"id"'],
])('the mistyped %j throws, with what was meant', (pattern, meaning) => {
  expect(() => globs(pattern)).toThrow(`If you mean ${meaning},`);
});

test.each([
  ...['*.{js, ts}', '*.{a,{b,c},d}', 'v{1..3}', '*.[ch]', 'a/**/*.md', 'a/**', '**.log', 'a\\['],
  ...['My Documents/', 'Screenshot *.png', 'v1.2 notes', '* copy*', 'Smith[,] J*', 'a\\,b', 'a[*]'],
  '{{cookiecutter.name}}',
])('%j is taken', (pattern) => expect(() => globs(pattern)).not.toThrow());
