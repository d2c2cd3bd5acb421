import { describe, expect, it } from 'vitest';
import { UriTemplate } from './index.ts';

describe('build', () => {
  it.each([
    ['db://{id}{?limit}', { id: 42, limit: 5 }, 'db://42?limit=5'],
    ['f:///{+p}', { p: 'C#/a%20b' }, 'f:///C%23/a%2520b'],
    ['f:///{+p}', { p: 'why?/a-b (1),é.txt' }, 'f:///why%3F/a-b%20(1),%C3%A9.txt'],
    ['{a}-{b}', { a: 'x-y', b: 'z' }, 'x-y-z'],
    ['{a}-{b}', { a: 'x', b: 'y-z' }, 'x-y%2Dz'],
    ['{a}{.b}', { a: 'f.tar' }, 'f%2Etar'],
    ['{+a}/{+b}', { a: 'x', b: 'y/z' }, 'x/y%2Fz'],
    ['x{?a}{&b}', { b: 2 }, 'x?b=2'],
    ['x{?a}&k=v', {}, 'x?k=v'],
    ['x{?a}{?b}', { a: 1, b: 2 }, 'x?a=1&b=2'],
    ['x{/p*}', { p: 'one' }, 'x/one'],
    ['x{?m*}', { m: new Map().set('2', 'b').set('1', 'a') }, 'x?2=b&1=a'],
    ['doc://año', {}, 'doc://a%C3%B1o'],
  ])('writes %s with %o as %s', (source, values, expected) => {
    expect(new UriTemplate(source).build(values)).toBe(expected);
  });

  it.each([
    ['x/{b}/{a}', { b: 1 }],
    ['x/{b}/{a}', { a: '', b: 1 }],
    ['x/{a:2}', { a: 'abc' }],
    ['x/{a}', { a: ['1', '2'] }],
    ['x{/a*}', { a: { k: 'v' } }],
    ['x{/a}{/b}', { b: 1 }],
    ['{a}{b}', { a: 'x', b: 'yz' }],
  ])('refuses %s with %o, and names the variable', (source, values) => {
    expect(() => new UriTemplate(source).build(values)).toThrow(
      expect.objectContaining({
        name: 'UriTemplateError',
        position: source.indexOf('a'),
        message: expect.stringContaining('"a" would not match back'),
      }),
    );
  });
});
