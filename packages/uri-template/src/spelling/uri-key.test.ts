import { expect, test } from 'vitest';
import { uriKey } from './uri-key.ts';

test.each([
  ['x://caf%C3%A9', 'X://caf%c3%a9'],
  ['x://caf%C3%A9', 'x://café'],
  ['x://%61%20b', 'x://a b'],
  ['x://me%40host', 'x://me@host'],
  ['x://a%2fb', 'x://a%2Fb'],
  ['x://a?b=1&c=2&c=3#d', 'x://a?c=2&b=1&c=3#d'],
  ['x://%ff', 'x://%FF'],
])('%s and %s are one URI', (a, b) => {
  expect(uriKey(a)).toBe(uriKey(b));
});

test.each([
  ['x://a%2Fb', 'x://a/b'],
  ['x://a%3Fb', 'x://a?b'],
  ['x://a?b=1%26c', 'x://a?b=1&c'],
  ['x://%2561', 'x://%61'],
  ['x://a%40b@c', 'x://a@b%40c'],
  ['x://a?c=2&c=3', 'x://a?c=3&c=2'],
  ['x://A', 'x://a'],
])('%s and %s are two', (a, b) => {
  expect(uriKey(a)).not.toBe(uriKey(b));
});
