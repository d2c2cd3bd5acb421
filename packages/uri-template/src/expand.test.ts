import { describe, expect, it } from 'vitest';
import { UriTemplate } from './index.ts';

const expand = (source, values) => new UriTemplate(source).expand(values);

describe('expand', () => {
  const values = { s: 'a/b c', e: '', list: ['p', 'q'], map: { k: 'v', n: '' } };

  it.each([
    ['', 'a%2Fb%20c,', 'p,q', 'p,q', 'k,v,n,', 'k=v,n='],
    ['+', 'a/b%20c,', 'p,q', 'p,q', 'k,v,n,', 'k=v,n='],
    ['#', '#a/b%20c,', '#p,q', '#p,q', '#k,v,n,', '#k=v,n='],
    ['.', '.a%2Fb%20c.', '.p,q', '.p.q', '.k,v,n,', '.k=v.n='],
    ['/', '/a%2Fb%20c/', '/p,q', '/p/q', '/k,v,n,', '/k=v/n='],
    [';', ';s=a%2Fb%20c;e', ';list=p,q', ';list=p;list=q', ';map=k,v,n,', ';k=v;n'],
    ['?', '?s=a%2Fb%20c&e=', '?list=p,q', '?list=p&list=q', '?map=k,v,n,', '?k=v&n='],
    ['&', '&s=a%2Fb%20c&e=', '&list=p,q', '&list=p&list=q', '&map=k,v,n,', '&k=v&n='],
  ])('writes strings, lists and maps under %j', (operator, ...expected) => {
    const bodies = ['missing,s,e', 'list', 'list*', 'map', 'map*'];
    expect(bodies.map((body) => expand(`{${operator}${body}}`, values))).toEqual(expected);
  });

  it.each([
    ['{?a}', 0, '?a=0'],
    ['{?a}', false, '?a=false'],
    ['{a}', 2n ** 64n, '18446744073709551616'],
    ['{a:2}', 1234, '12'],
    ['{a}', [1, null, true], '1,true'],
    ['{?a*}', new Map().set(2, 'b').set(1, 'a'), '?2=b&1=a'],
    ['{?a*}', { x: undefined, y: 1 }, '?y=1'],
    ['{a}', "!'()*~", '%21%27%28%29%2A~'],
    ['{a}', '%20', '%2520'],
    ['{+a}', '%20%c3%a9%FF%2%[é]', '%20%c3%a9%FF%252%25[%C3%A9]'],
    ['{a:2}', '𝄞é€', '%F0%9D%84%9E%C3%A9'],
    ['{a:2}', '%2Fab', '%252'],
    ['{+a:2}', '%2F%C3%A9b', '%2F%C3%A9'],
    ['año %2f/{a}', 'x', 'a%C3%B1o%20%2f/x'],
  ])('writes %s with %o as %s', (source, a, expected) => {
    expect(expand(source, { a })).toBe(expected);
  });

  it.each([[undefined], [null], [[]], [{}], [new Map()], [[null]], [{ k: null }]])(
    'leaves out %o',
    (a) => expect(expand('x{?a}{/a*}', { a })).toBe('x'),
  );

  it('does not take what an object inherits for a value', () => {
    expect(expand('x{?constructor,__proto__}', {})).toBe('x');
    expect(expand('x{?__proto__}', JSON.parse('{"__proto__":"1"}'))).toBe('x?__proto__=1');
  });

  it.each([
    ['x/{a:1}', ['p'], 'has a prefix'],
    ['x/{a}', [['nested']], 'flat list'],
    ['x/{a}', new Date(0), 'flat list'],
    ['x/{a}', new Set('a'), 'flat list'],
    ['x/{a}', () => 1, 'flat list'],
    ['x/{a}', '\ud800', 'surrogate'],
  ])('refuses %s with %o', (source, a, cause) => {
    expect(() => expand(source, { a })).toThrow(
      expect.objectContaining({
        name: 'UriTemplateError',
        position: 3,
        message: expect.stringContaining(cause),
      }),
    );
  });
});
