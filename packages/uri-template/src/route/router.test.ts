import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mangled, SEEDED, templates, textOf, withValues } from '../arbitraries.fixture.ts';
import { Router, UriTemplate, UriTemplateError } from '../index.ts';

function routerOf(sources, options) {
  const router = new Router(options);
  for (const source of sources) router.add(source, source);
  return router;
}

describe('Router', () => {
  it('gives the value, the params and the template', () => {
    const template = new UriTemplate('db://orders/{id}{?limit}');
    const found = new Router().add(template, 'order').match('db://orders/4%202?limit=5');
    expect(found).toStrictEqual({ value: 'order', params: { id: '4 2', limit: '5' }, template });
    expect(found.template).toBe(template);
  });

  it.each([...":@!$'()*+,[]"])('takes an escaped %s as part of a value', (mark) => {
    const whole = new UriTemplate('db://{name}');
    const router = routerOf([whole.source, `db://{table}${mark}{id}`]);
    const name = `a${mark}b`;
    expect(router.match(whole.expand({ name })).params).toEqual({ name });
    expect(router.match(`db://${name}`).params).toEqual({ table: 'a', id: 'b' });
  });

  it('tells escaped braces from a variable', () => {
    const router = routerOf(['x/%7Ba%7D', 'x/{a}']);
    expect(router.match('x/%7ba%7d').value).toBe('x/%7Ba%7D');
    expect(router.match('x/1').value).toBe('x/{a}');
  });

  it('routes among thousands that each differ in one character', () => {
    const names = Array.from({ length: 3000 }, (_, i) => String.fromCodePoint(0x4e00 + i));
    const router = routerOf([...names.map((name) => `x/${name}/{a}`), 'x/{b}/{a}']);
    for (const name of names.slice(0, 1000)) router.remove(`x/${name}/{a}`);
    expect([...names, '\0'].map((name) => router.match(`x/${name}/1`).value)).toEqual(
      [...names, ''].map((name, i) => (name && i >= 1000 ? `x/${name}/{a}` : 'x/{b}/{a}')),
    );
  });

  it.each([
    ['x/me', 'x/me', 'x/{a}'],
    ['x/me', 'x/me', 'x/me{?q}'],
    ['x/%6De', 'x/me', 'x/{a}'],
    ['x/me/1', 'x/me/{b}', 'x/{a}/1'],
    ['x/1', 'x/{a}', 'x/{+a}'],
    ['x/1', 'x{/a}', 'x{/a*}'],
    ['x/1/2', 'x/{a}/{+b}', 'x/{+a}/2'],
    ['x/1.json', 'x/{a}.json', 'x/{a}'],
    ['x/1.tar.gz', 'x/{a}.tar.gz', 'x/{a}.gz'],
    ['x/1/raw', 'x/{+a}/raw', 'x/{+a}'],
    ['x/1', 'x/{a}', 'x/{a}{?q}'],
    ['x?k=v', 'x?k=v{&a}', 'x{?k}'],
  ])('sends %s to %s rather than %s, unless by registration', (uri, winner, loser) => {
    expect(routerOf([winner, loser]).match(uri).value).toBe(winner);
    expect(routerOf([loser, winner]).match(uri).value).toBe(winner);
    expect(routerOf([winner, loser], { order: 'registration' }).match(uri).value).toBe(winner);
    expect(routerOf([loser, winner], { order: 'registration' }).match(uri).value).toBe(loser);
  });

  it('gives a tie to the first added', () => {
    expect(routerOf(['x/{b}', 'x/{a}']).match('x/1').value).toBe('x/{b}');
  });

  it('passes over a more specific template that does not match', () => {
    expect(routerOf(['x/{a:1}', 'x/{+b}']).match('x/12').params).toEqual({ b: '12' });
  });

  it.each(['doc://año/a b', 'doc://a%C3%B1o/a%20b', 'DOC://a%c3%b1o/%61 b'])(
    'finds a template without variables as %s',
    (uri) => {
      const router = routerOf(['doc://año/a b', 'doc://{+rest}']);
      expect(router.match(uri)).toMatchObject({ value: 'doc://año/a b', params: {} });
    },
  );

  it.each([
    ['x/{a}', 'x/{a}'],
    ['x/y', 'x/y'],
    ['doc://é', 'DOC://%C3%A9'],
  ])('refuses %s and then %s', (first, second) => {
    expect(() => routerOf([first, second])).toThrow(/already been added/);
  });

  it('refuses a template that cannot be matched, and stays as it was', () => {
    const router = new Router();
    expect(() => router.add('{a}-{a}', 1)).toThrow(UriTemplateError);
    expect(router.remove('{a}-{a}')).toBe(false);
  });

  it.each(['x/{a}', 'x/1', 'x/%31'])('removes %s, and takes it again', (source) => {
    const router = routerOf([source, '{+any}']);
    expect(router.remove(new UriTemplate(source))).toBe(true);
    expect(router.remove(source)).toBe(false);
    expect(router.match('x/1').value).toBe('{+any}');
    expect(router.add(source, 'again').match('x/1').value).toBe('again');
  });

  it.each([
    ['db://tN/{id}', 'db://tN/1'],
    ['db://{id}/tN', 'db://1/tN'],
    ['db://{id}.tN', 'db://1.tN'],
    ['db://{+path}/tN{?q}', 'db://a/b/tN?q=1'],
    ['db://{id}?v=1&type=tN{&q}', 'db://1?type=tN&v=1'],
    ['db://{id}{?limit,pN}', 'db://1?limit=5&pN=1'],
    ['db://{id}#tN', 'db://1#tN'],
    ['db://tN', 'db://tN'],
  ])('tells 10,000 like %s apart', (source, uri) => {
    const numbers = Array.from({ length: 10_000 }, (_, n) => `${n}`);
    const router = routerOf(numbers.map((n) => source.replace('N', n)));
    for (const n of ['0', '42', '4242', '9999']) {
      expect(router.match(uri.replace('N', n)).value).toBe(source.replace('N', n));
    }
    expect(router.match(uri.replace('N', 'x'))).toBeNull();
  });
});

describe('a prefix route', () => {
  const matchOf = (source, uri) => new Router().add(source, 1, { prefix: true }).match(uri);

  it.each([
    ['f:///{p}', 'f:///a/b%20c?d#e', { p: 'a/b c?d#e' }],
    ['f:///{p}', 'f:///%2520', { p: '%20' }],
    ['f:///{p}', 'f:///a%20100%', { p: 'a%20100%' }],
    ['f:///{p}', 'f:///', { p: '' }],
    ['f:///é/{p}', 'F:///%c3%a9/A%', { p: 'A%' }],
    ['f:///é/{p}', 'f:///é/a', { p: 'a' }],
    ['f:///{p}.txt', 'f:///a/b', {}],
    ['f:///{a}/{b}', 'f:///a', {}],
    ['f:///{a,b}', 'f:///a', {}],
    ['f:///{a}-{a}', 'f:///a', {}],
    ['f:///docs', 'f:///docs2/a?b', {}],
    ['f:?q={q}', 'f:?q=1&r=2', { q: '1&r=2' }],
    ['{all}', 'any:/thing?', { all: 'any:/thing?' }],
  ])('%s takes %s', (source, uri, params) => {
    expect(matchOf(source, uri).params).toStrictEqual(params);
  });

  it.each(['f://', 'g:///a', 'f://%2Fa', ' f:///a'])('does not take %j', (uri) => {
    expect(matchOf('f:///{p}', uri)).toBeNull();
  });

  it('binds any name safely', () => {
    expect(Object.entries(matchOf('x/{__proto__}', 'x/1').params)).toEqual([['__proto__', '1']]);
  });

  it('ranks as its text and then the widest of variables', () => {
    const router = new Router()
      .add('f:///{p}', 'prefix', { prefix: true })
      .add('f:///docs/', 'longer prefix', { prefix: true })
      .add('f:///{+p}', 'template');
    const uris = ['f:///a', 'f:///a?b', 'f:///docs/a'];
    expect(uris.map((uri) => router.match(uri).value)).toEqual([
      'template',
      'prefix',
      'longer prefix',
    ]);
    expect(router.remove('f:///docs/')).toBe(true);
    expect(router.match('f:///docs/a').value).toBe('template');
  });
});

describe.each(['specificity', 'registration'])('routing by %s', (order) => {
  /** The documented rule: a literal, then the end, then a narrow variable, then a wide one. */
  function rankOf(source) {
    if (order === 'registration') return [];
    if (!source.includes('{')) return [-1];
    const ranks = source.match(/\{.*?\}|%..|./g).flatMap((token) => {
      if (token[0] !== '{') return 0;
      const spans = (slot) => /^.[+#]/.test(token) || (token[1] === '/' && slot.includes('*'));
      return token.split(',').map((slot) => (spans(slot) ? 3 : 2));
    });
    return [...ranks, 1];
  }

  function compare(a, b) {
    const [left, right] = [rankOf(a), rankOf(b)];
    const index = left.findIndex((rank, at) => rank !== right[at]);
    return index < 0 ? 0 : left[index] - right[index];
  }

  it('agrees with a plain scan, also after removals', () => {
    const source = fc.oneof(
      templates(),
      templates({ literals: ['', '/', 'x:', 'X:', 'a'], operators: ['', '', '+', '/', '?'] }),
      fc.constantFrom(
        'x:{v0}/{v1}',
        'x:{v0}a/{+v1}',
        'x:{+v0}a{?v1}',
        'x:a{v0}',
        'x:é{v0}',
        'x:{v0}/a',
      ),
      fc.constantFrom('x{?v0}', 'x{?v0,v1}', 'x{?v1,v2}', 'x{?v2*}', 'x:a', 'x', 'x?v0=a', '/a'),
    );
    const text = fc.oneof(textOf([...'ax'], 2), textOf([...'aB/:? é']));
    const cases = fc
      .uniqueArray(withValues(source, text), { minLength: 1, selector: ([each]) => each })
      .chain((routes) =>
        fc.record({
          sources: fc.constant(routes.map(([each]) => each)),
          removed: fc.subarray(
            routes.map(([each]) => each),
            { maxLength: routes.length >> 1 },
          ),
          uris: fc.tuple(
            ...routes.map(([each, values]) => mangled(new UriTemplate(each).expand(values))),
          ),
        }),
      );

    fc.assert(
      fc.property(cases, ({ sources, removed, uris }) => {
        const router = routerOf(sources, { order });
        for (const each of removed) router.remove(each);
        const kept = sources.filter((each) => !removed.includes(each)).sort(compare);
        const scan = kept.map((each) => new UriTemplate(each));
        for (const uri of uris) {
          const expected = scan.find((template) => template.match(uri));
          const found = router.match(uri);
          expect([found?.value, found?.params], uri).toEqual([
            expected?.source,
            expected?.match(uri),
          ]);
        }
      }),
      { ...SEEDED, numRuns: SEEDED.numRuns / 4 },
    );
  });
});

it.each([
  ['1', ['1']],
  ['a%2Cb,,c', ['a,b', '', 'c']],
])('gives %s as a list to an exploded last segment', (text, key) => {
  const router = new Router().add('db://{table}/{key*}{?select}', 'row');
  expect(router.match(`db://t/${text}`)?.params).toEqual({ table: 't', key });
});
