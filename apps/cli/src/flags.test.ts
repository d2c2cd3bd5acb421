import { expect, test } from 'vitest';
import { collectGlob, parseSize } from './flags.ts';

test.each([
  ['2048', 2048],
  ['12B', 12],
  ['500kB', 500_000],
  [' 1.5 mb ', 1_500_000],
  ['2M', 2_000_000],
  ['10MiB', 10_485_760],
  ['1gib', 1_073_741_824],
])('the size %j is %i bytes', (text, bytes) => expect(parseSize(text)).toBe(bytes));

test.each(['', '-1', '1,5MB', '1.000', 'MB', '1TB', '9'.repeat(30)])('%j is no size', (text) => {
  expect(() => parseSize(text)).toThrow('A size looks like');
});

test.each(['*.{a,{b,c},d}', 'Smith[,] J*', 'a\\,b', '-a', "it's"])('%s is one glob', (glob) => {
  expect(collectGlob(glob, ['a'])).toEqual(['a', glob]);
});
