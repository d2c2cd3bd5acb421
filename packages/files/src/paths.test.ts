import { posix, win32 } from 'node:path';
import { describe, expect, test } from 'vitest';
import { namesOf, pathWithin } from './paths.ts';

describe.each([
  ['POSIX', posix],
  ['Windows', win32],
])('a client’s path on %s', (_name, platform) => {
  test.each([
    ['', []],
    ['a/b c.txt', ['a', 'b c.txt']],
    ['a/', ['a']],
    ['..a/b..c', ['..a', 'b..c']],
    ['console/com10/nullable.ts', ['console', 'com10', 'nullable.ts']],
  ])('%j is taken', (path, names) => expect(namesOf(path, platform)).toEqual(names));

  test.each(['/', '/a', 'a//b', 'a//', '.', '..', 'a/../b', 'a/./b', '..\\a', 'a\\..', 'a\0'])(
    '%j is refused',
    (path) => expect(namesOf(path, platform)).toBeUndefined(),
  );
});

test.each([
  'a\\b',
  'C:/Windows',
  'C:a',
  '\\\\host\\share',
  'a.txt:stream',
  'a.txt::$DATA',
  'secret.pem.',
  'secret.pem ',
  '.. /a',
  '.../a',
  'a/NUL',
  'con.txt',
  'COM1',
  'lpt¹ .log',
  'CONOUT$',
  'sec*',
  'sec<',
])('%j is a plain path on POSIX, but not on Windows', (path) => {
  expect(namesOf(path, posix)).toEqual(path.split('/'));
  expect(namesOf(path, win32)).toBeUndefined();
});

test.each([
  ['/srv/docs', '/srv/docs', ''],
  ['/srv/docs', '/srv/docs/a/b', 'a/b'],
  ['/srv/docs', '/srv/docs/..a', '..a'],
  ['/srv/docs', '/srv/docs/a\\b', 'a\\b'],
  ['/', '/a', 'a'],
  ['/srv/docs', '/srv', undefined],
  ['/srv/docs', '/srv/docs-private/a', undefined],
  ['/srv/docs', '/srv/DOCS/a', undefined],
])('within %s, %s is %j', (root, path, expected) => {
  expect(pathWithin(root, path, posix)).toBe(expected);
});

test.each([
  ['C:\\docs', 'C:\\docs\\a\\B', 'a/B'],
  ['C:\\docs', 'c:\\DOCS\\a', 'a'],
  ['C:\\docs', 'C:/docs/a/b', 'a/b'],
  ['C:\\', 'C:\\a', 'a'],
  ['\\\\host\\share\\docs', '\\\\host\\share\\docs\\a', 'a'],
  ['C:\\docs', 'C:\\docs-private\\a', undefined],
  ['C:\\docs', 'D:\\docs\\a', undefined],
  ['C:\\docs', '\\\\host\\share\\docs\\a', undefined],
  ['\\\\host\\share\\docs', '\\\\host\\other\\docs\\a', undefined],
])('on Windows within %s, %s is %j', (root, path, expected) => {
  expect(pathWithin(root, path, win32)).toBe(expected);
});
