import { expect, test } from 'vitest';
import { collectGlob, collectNames, parseChars, parseDuration, parseSize } from './flags.ts';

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

test('a time needs its unit', () => {
  expect(['500ms', ' 30 S', '1.5m', '2min'].map(parseDuration)).toEqual([
    500, 30_000, 90_000, 120_000,
  ]);
  for (const text of ['30', '0s', '-1s', '1,5s', '9999m', '']) {
    expect(() => parseDuration(text)).toThrow('A time has a unit');
  }
});

test('a budget is a whole number from 1000', () => {
  expect(parseChars('1000\r')).toBe(1000);
  for (const text of ['999', '30.000', '1e4', '--agent'])
    expect(() => parseChars(text)).toThrow('A budget');
});

test('names part at commas outside quotes, and keep their spaces', () => {
  expect(collectNames('order items, sales."a,b",', ['x'])).toEqual([
    'x',
    'order items',
    'sales."a,b"',
  ]);
  for (const text of ['', ' , ', '--live']) expect(() => collectNames(text)).toThrow('missing');
});
