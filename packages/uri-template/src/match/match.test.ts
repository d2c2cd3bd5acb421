import { describe, expect, it } from 'vitest';
import { Router, UriTemplate } from '../index.ts';

const SAME = Symbol('the same as match');

function check(rows) {
  it.each(rows)('%s reads %j', (source, uri, lenient, exact) => {
    const template = new UriTemplate(source);
    expect(template.match(uri)).toStrictEqual(lenient);
    expect(template.matchExact(uri)).toStrictEqual(exact === SAME ? lenient : exact);
  });
}

describe('a simple variable', () => {
  check([
    ['x/{a}', 'x/caf%C3%A9', { a: 'café' }, SAME],
    ['x/{a}', 'x/caf%c3%a9', { a: 'café' }, null],
    ['x/{a}', 'x/café', { a: 'café' }, null],
    ['x/{a}', 'x/me@h:1', { a: 'me@h:1' }, null],
    ['x/{a}', 'x/a b', { a: 'a b' }, null],
    ['x/{a}', 'x/1+2', { a: '1+2' }, null],
    ['x/{a}', 'x/R&D', { a: 'R&D' }, null],
    ['x/{a}', 'x/😀', { a: '😀' }, null],
    ['x/{a}', 'x/%41', { a: 'A' }, null],
    ['x/{a}', 'x/1,2', { a: '1,2' }, { a: ['1', '2'] }],
    ['x/{a}', 'x/a%2Fb', { a: 'a/b' }, SAME],
    ['x/{a}', 'x/%2520', { a: '%20' }, SAME],
    ['x/{a}', 'x/', null, { a: '' }],
    ['x/{a,b}', 'x/1,2', { a: '1', b: '2' }, SAME],
    ['x/{a,b}', 'x/1', { a: '1' }, SAME],
    ['x/{a,b}', 'x/1,', { a: '1', b: '' }, SAME],
    ['x/{a*}', 'x/1,2%2C3', { a: ['1', '2,3'] }, SAME],
    ['x/{a*}', 'x/k=v', { a: ['k=v'] }, { a: { k: 'v' } }],
  ]);
});

describe('what must not match', () => {
  const rows = {
    'x/{a}': [
      'x/a/b',
      'x/a/',
      'x/a?b',
      'x/a?',
      'x/a#b',
      'x/100%',
      'x/%FF',
      'x',
      'y/a',
      'X/a',
      ' x/a',
    ],
    'y/{a}': ['y/%C3', 'y/%C0%AF', 'y/%ED%A0%80', 'y/%F4%90%80%80', 'y/\ud800', 'y%2Fa'],
    'x/{a}/y': ['x/1/2/y', 'x/1/y/', 'x/1/yy', 'x/1%2Fy', 'x/1/y\n'],
    'x/{a}.json': ['x/1.jsonl', 'x/1xjson', 'x/1/2.json'],
    'x/{a}20': ['x/a%20'],
    'x{/a}': ['x/1/2', 'xy'],
    'x{.a}': ['x.1/2'],
    'x{;a}': ['x;a=1;a=2', 'x;b=1', 'x;a=1/2', 'x;ab'],
    'x{?a}': ['x?z=9', 'x?a=1&a=2', 'x?a=1&z=9', 'x?a=1#f', 'x?A=1', 'x?a=1&', 'x&a=1', 'x?a%3D1'],
    'x?k=v{&a}': ['x', 'x?a=1', 'x?k=w', 'x?k=v&k=v', 'x?k=vv'],
    'x{?t*}': ['x?y=1&y=2', 'x?t=1&t=2&y=3'],
    'x{#f}': ['xy', 'x?q#f', 'x#100%'],
    'x/y': ['x/y/', 'x/y?', 'x/y#', 'x%2Fy', 'X/y'],
  };
  check(
    Object.entries(rows).flatMap(([source, uris]) => uris.map((uri) => [source, uri, null, null])),
  );
});

describe('a reserved variable', () => {
  check([
    ['f:///{+p}', 'f:///a/b%20c', { p: 'a/b c' }, SAME],
    ['f:///{+p}', 'f:///a%2Fb', { p: 'a/b' }, { p: 'a%2Fb' }],
    ['f:///{+p}', 'f:///', { p: '' }, SAME],
    ['f:///{+p}', 'f:///a?b', null, { p: 'a?b' }],
    ['f:///{+p}', 'f:///a#b', null, { p: 'a#b' }],
    ['f:///{+p}', 'f:///%FF', null, { p: '%FF' }],
    ['f:///{+p}', 'f:///50%25', { p: '50%' }, SAME],
    ['f:///{+p}', 'f:///%2520', { p: '%20' }, { p: '%2520' }],
    ['f:///{+p}{?q}', 'f:///a/b?q=1', { p: 'a/b', q: '1' }, SAME],
    ['f:///{+p}/raw', 'f:///a/raw/raw', { p: 'a/raw' }, SAME],
    ['x{#f}', 'x#a/b?c', { f: 'a/b?c' }, SAME],
    ['x?{+query}', 'x?a=1&b=2', { query: 'a=1&b=2' }, SAME],
  ]);
});

describe('several readings', () => {
  check([
    ['{a}{.b}', 'f.tar.gz', { a: 'f.tar', b: 'gz' }, SAME],
    ['{a}{.b}', 'f%2Etar', { a: 'f.tar' }, null],
    ['{a}-{b}', '1-2-3', { a: '1-2', b: '3' }, SAME],
    ['{a}-{b}', '1-2%2D3', { a: '1', b: '2-3' }, null],
    ['{+a}/{+b}', '1/2/3', { a: '1/2', b: '3' }, SAME],
    ['{/a}{/b}', '/1', { a: '1' }, SAME],
    ['{/a*}{/b}', '/1/2/3', { a: ['1', '2'], b: '3' }, SAME],
    ['x/{a}{;v}', 'x/1;v=2', { a: '1', v: '2' }, SAME],
    ['x{?all*,a}', 'x?a=1', { a: '1' }, SAME],
    ['x{/p*}', 'x/a/b', { p: ['a', 'b'] }, SAME],
    ['x{/p*}', 'x/a', { p: ['a'] }, SAME],
    ['x{/p*}', 'x/a%2Fb/', { p: ['a/b', ''] }, SAME],
    ['x{/p*}', 'x', {}, SAME],
  ]);
});

describe('parameters', () => {
  const both = { a: '1', b: '2' };
  check([
    ['x{?a,b}', 'x', {}, SAME],
    ['x{?a,b}', 'x?b=2', { b: '2' }, SAME],
    ['x{?a,b}', 'x?a=', { a: '' }, SAME],
    ['x{?a,b}', 'x?a=1&b=2', both, SAME],
    ['x{?a,b}', 'x?b=2&a=1', both, null],
    ['x{?a}{&b}', 'x?a=1&b=2', both, SAME],
    ['x{?a}{&b}', 'x?b=2&a=1', both, null],
    ['x{?a}{&b}', 'x?b=2', { b: '2' }, null],
    ['x/{a}{?z}{&b}', 'x/1&b=2', both, SAME],
    ['x{?a}&k=v', 'x&k=v', {}, SAME],
    ['x?k=v{&a}', 'x&a=1&k=v', null, null],
    ['x{&a}?k=v', 'x&a=1?k=v', { a: '1' }, SAME],
    ['x{&a}?k=v', 'x&a=1&k=v', null, null],
    ['x{?a}{?b}', 'x?a=1&b=2', both, null],
    ['x{?a}{?b}', 'x?a=1?b=2', both, SAME],
    ['x?k=v{&a,b}', 'x?k=v&a=1&b=2', both, SAME],
    ['x?k=v{&a,b}', 'x?k=v&b=2&a=1', both, null],
    ['x?k=v{&a,b}', 'x?b=2&k=v&a=1', both, null],
    ['x{;a,b}', 'x;a=1;b=2', both, SAME],
    ['x{;a,b}', 'x;b=2;a=1', both, null],
    ['x{;a,b}', 'x;a', { a: '' }, SAME],
    ['x?p={a}&q={b}', 'x?q=2&p=1', both, null],
    ['x?t={a}&t={b}', 'x?t=1&t=2', both, SAME],
    ['x{?a}{#b}', 'x?a=1#2', both, SAME],
    ['x?a=1&b=2', 'x?b=2&a=1', {}, null],
    ['x?q={a}', 'x?q=', { a: '' }, SAME],
    ['x?q={a}', 'x?q=b/c', { a: 'b/c' }, null],
    ['x?q={a}', 'x?q=1&z=2', null, null],
    ['x{?a}', 'x?a=1+2', { a: '1+2' }, null],
    ['x{?a}', 'x?a=b/c:d', { a: 'b/c:d' }, null],
    ['x{?a}', 'x?a=b?c=d', { a: 'b?c=d' }, null],
    ['x{?a}', 'x?a', { a: '' }, null],
    ['x{?a}', 'x?', {}, null],
    ['x{?a}', 'x?%61=1', { a: '1' }, null],
    ['x{?t*}', 'x?t=1&t=2', { t: ['1', '2'] }, SAME],
    ['x{?t*,a}', 'x?t=1&a=3&t=2', { t: ['1', '2'], a: '3' }, null],
    ['x{?t*,a}', 'x?y=1', null, { t: { y: '1' } }],
    ['x{;t*}', 'x;y=1', null, { t: { y: '1' } }],
    ['x{?a,rest*}', 'x?a=1&y=2&z=3', { a: '1', rest: { y: '2', z: '3' } }, SAME],
    ['x{?a,rest*}', 'x?y=2&a=1', { a: '1', rest: { y: '2' } }, { rest: { y: '2', a: '1' } }],
    ['x{?a,rest*}', 'x?a=1&a=2', null, { a: '1', rest: { a: '2' } }],
    ['x{?rest*}', 'x?rest=1&y=2', { rest: { rest: '1', y: '2' } }, SAME],
    ['x{?a*,b*}', 'x?k=1&j=2&k=3&j=4', null, { a: { k: '1', j: '2' }, b: { k: '3', j: '4' } }],
  ]);

  it('keeps the order of numeric keys in a Map', () => {
    const { m } = new UriTemplate('{?m*}').matchExact('?2=b&1=a');
    expect([...m]).toEqual([
      ['2', 'b'],
      ['1', 'a'],
    ]);
  });
});

describe('prefixes', () => {
  check([
    ['x/{a:2}', 'x/ab', { a: 'ab' }, SAME],
    ['x/{a:2}', 'x/abc', null, null],
    ['x/{a:1}', 'x/%F0%9D%84%9E', { a: '𝄞' }, SAME],
    ['x/{a:1}', 'x/𝄞', { a: '𝄞' }, null],
    ['{a:2}{b}', 'abcde', { a: 'ab', b: 'cde' }, SAME],
    ['{+a:2}', '%2F%2F', { a: '//' }, { a: '%2F%2F' }],
    ['{?a:2}', '?a=abc', null, null],
  ]);
});

describe('literal text', () => {
  check([
    ['doc://año/{n}', 'doc://a%C3%B1o/1', { n: '1' }, SAME],
    ['doc://año/{n}', 'doc://a%c3%b1o/1', { n: '1' }, null],
    ['doc://año/{n}', 'doc://año/1', { n: '1' }, null],
    ['doc://año/{n}', 'DOC://año/1', { n: '1' }, null],
    ['doc://año/{n}', 'doc://AÑO/1', null, null],
    ['DOC://x/{n}', 'doc://x/1', { n: '1' }, null],
    ['doc://me@h/{n}', 'doc://%6De%40h/1', { n: '1' }, null],
    ['x/{a}/@{b}', 'x/1/%402', { a: '1', b: '2' }, null],
    ['x/{a}%3A{b}', 'x/1%3a2', { a: '1', b: '2' }, null],
    ['x/{a}:{b}', 'x/1%3A2', null, null],
    ['x/{a}@h', 'x/1%40h', null, null],
    ['x/{a:1,b:1}', 'x/1%2C2', null, null],
    ['x?q={a},{b}', 'x?q=1%2C2', null, null],
    ['doc://a b', 'DOC://a%20b', {}, null],
    ['x/%FF/{n}', 'x/%ff/1', { n: '1' }, null],
    ['{s}://x', 'DOC://x', { s: 'DOC' }, SAME],
    ['', '', {}, SAME],
  ]);
});

describe('a repeated variable', () => {
  check([
    ['{a:1}/{a}', 'f/foo', { a: 'foo' }, SAME],
    ['{a:1}/{a}', 'g/foo', null, null],
    ['{a:2}/{+a}', 'fo/foo/bar', { a: 'foo/bar' }, SAME],
    ['{.who,who}', '.fred.fred', { who: 'fred' }, SAME],
    ['{.who,who}', '.fred.anne', null, null],
    ['{.who,who}', '.fred', null, null],
    ['{.who,who}', '', {}, SAME],
    ['urn:{a}:{a}', 'urn:1:1', { a: '1' }, SAME],
    ['x/{a}{?a}', 'x/1?a=1', { a: '1' }, SAME],
    ['x/{a}{?a}', 'x/1?a=2', null, null],
    ['{/a}{/b}{/a}', '/1/1', { a: '1' }, SAME],
    ['{/a}{/b}{/a}', '/1', { b: '1' }, SAME],
    ['{+base}/{a}/{a}.json', 'p/q/1/1.json', { base: 'p/q', a: '1' }, SAME],
    ['{a:2}/{a*}', 'fo/foo', null, { a: 'foo' }],
    ['{a}/{a*}', '1,2/1,2', { a: ['1', '2'] }, SAME],
  ]);

  it.each(['{a}-{a}', '{a}{a}', '{a}.{a}', '{+a}/{+a}', '{a}{b}/{a}', '{+x}/{a}/{+y}/{a}'])(
    'cannot be matched in %s, though it expands',
    (source) => {
      const template = new UriTemplate(source);
      const refusal = expect.objectContaining({
        name: 'UriTemplateError',
        message: expect.stringContaining('"a" is repeated with no separator'),
      });
      expect(template.expand({ a: 'v' })).toMatch(/v.*v/);
      expect(() => template.match('v')).toThrow(refusal);
      expect(() => template.matchExact('v')).toThrow(refusal);
    },
  );
});

describe.each(['match', 'matchExact'])('names that objects inherit, under %s', (method) => {
  it('binds them as own properties', () => {
    const params = new UriTemplate('{__proto__}{/constructor*}')[method]('a/b');
    expect(Object.entries(params)).toEqual([
      ['__proto__', 'a'],
      ['constructor', ['b']],
    ]);
  });

  it('leaves them undefined when they are absent', () => {
    const params = new UriTemplate('x{?constructor,toString}')[method]('x');
    expect([params.constructor, params.toString]).toEqual([undefined, undefined]);
  });

  it('collects them as own properties', () => {
    const { rest } = new UriTemplate('x{?rest*}')[method]('x?__proto__=1&constructor=2');
    expect(Object.entries(rest)).toEqual([
      ['__proto__', '1'],
      ['constructor', '2'],
    ]);
    expect(Object.getPrototypeOf(rest)).toBe(Object.prototype);
  });
});

describe('a URI of 64,000 characters', () => {
  const long = (unit) => unit.repeat(64_000 / unit.length);

  // A matcher that backtracks would not finish these, and one that recurses would overflow.
  it.each([
    ['{+a}/{+b}/{+c}.json', 'a/', '.json'],
    ['{a}{b}{c}/end', 'a', '/end'],
    ['{a}-{b}-{c}/end', 'a-', '/end'],
    ['{a:9999}{b:9999}{c}/end', 'a', '/end'],
    ['{/a*}{/b*}{/c*}.json', '/a', '.json'],
  ])('is read by %s, and so is its near miss', (source, unit, ending) => {
    const template = new UriTemplate(source);
    const router = new Router().add(template, 1);
    const uri = long(unit) + ending;
    expect(template.expand(template.match(uri))).toBe(uri);
    expect(template.expand(template.matchExact(uri))).toBe(uri);
    expect(router.match(uri).params).toEqual(template.match(uri));

    const miss = long(unit);
    expect([template.match(miss), template.matchExact(miss), router.match(miss)]).toEqual([
      null,
      null,
      null,
    ]);
  });
});
