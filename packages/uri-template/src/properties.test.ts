import { StdUriTemplate } from '@std-uritemplate/std-uritemplate';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  awkwardText,
  mangled,
  SEEDED,
  templates,
  textOf,
  uriText,
  withValues,
} from './arbitraries.fixture.ts';
import { UriTemplate, UriTemplateError } from './index.ts';
import { generalMatcher } from './match/general.ts';
import { scanningMatcher } from './match/scan.ts';
import { parse } from './parse.ts';

const holds = (arbitrary, predicate) => fc.assert(fc.property(arbitrary, predicate), SEEDED);

const withUri = (sources) =>
  withValues(sources, fc.oneof(awkwardText, textOf([...'ab1'], 2, 1))).chain(([source, values]) =>
    fc.tuple(fc.constant(source), mangled(new UriTemplate(source).expand(values))),
  );

describe('expand', () => {
  it('agrees with std-uritemplate', () => {
    // It strays from the RFC over `%`, `'` and empty members, which `expand.test.ts` covers.
    const text = textOf([...'ab1.-,/?#&=;:+ é𝄞!'], 4, 1);
    holds(withValues(templates(), text), ([source, values]) => {
      const plain = Object.entries(values).map(([name, value]) => [
        name,
        value instanceof Map ? Object.fromEntries(value) : value,
      ]);
      const expected = StdUriTemplate.expand(source, Object.fromEntries(plain));
      expect(new UriTemplate(source).expand(values)).toBe(expected);
    });
  });
});

describe('matchExact', () => {
  it('inverts whatever expand writes', () => {
    holds(withValues(templates()), ([source, values]) => {
      const template = new UriTemplate(source);
      const uri = template.expand(values);
      const found = template.matchExact(uri);
      expect(found && template.expand(found)).toBe(uri);
    });
  });

  it('accepts nothing else', () => {
    holds(withUri(templates()), ([source, uri]) => {
      const template = new UriTemplate(source);
      const found = template.matchExact(uri);
      expect(found ? template.expand(found) : uri).toBe(uri);
    });
  });
});

describe('match', () => {
  const some = awkwardText.filter(Boolean);
  const list = fc.array(awkwardText, { minLength: 1, maxLength: 3 });
  const record = fc.dictionary(some, awkwardText, { minKeys: 1, noNullPrototype: true });
  const optional = (fields, requiredKeys = []) =>
    fc.record(fields, { requiredKeys, noNullPrototype: true });

  it.each([
    ['x://{a}/y/{b}.json', optional({ a: some, b: some }, ['a', 'b'])],
    ['x://{a,b}', optional({ a: some, b: awkwardText }, ['a'])],
    ['x://{a}{/p*}{?b,c}', optional({ a: some, p: list, b: awkwardText, c: awkwardText }, ['a'])],
    ['x://{a}{;b,c*}/z', optional({ a: some, b: awkwardText, c: list }, ['a'])],
    ['x://{a}{?b}{&c}', optional({ a: some, b: awkwardText, c: awkwardText }, ['a'])],
    ['x?q={q}{&t*,rest*}', optional({ q: awkwardText, t: list, rest: record }, ['q'])],
    ['x://{a:1}/{a}', optional({ a: some }, ['a'])],
  ])('returns the values that %s was expanded with', (source, arbitrary) => {
    const template = new UriTemplate(source);
    fc.assert(
      fc.property(arbitrary, (values) => {
        expect(template.match(template.expand(values))).toEqual(values);
      }),
      { ...SEEDED, numRuns: 300 },
    );
  });

  it.each([
    ['f:///{+a}', optional({ a: awkwardText }, ['a'])],
    ['f:///{+a}/{+b}{?c}{#d}', optional({ a: some, b: some, c: some, d: some }, ['a', 'b'])],
    ['{a}-{b}', optional({ a: some, b: some }, ['a', 'b'])],
    ['{a}a{b}', optional({ a: some, b: some }, ['a', 'b'])],
    ['{a}{.b}', optional({ a: some, b: awkwardText }, ['a'])],
    ['x{.a*}', optional({ a: list })],
    ['x/{+a*}', optional({ a: list }, ['a'])],
    ['x?p={+a}{&b}', optional({ a: awkwardText, b: awkwardText }, ['a'])],
    ['x{?q}{&rest*}', optional({ q: awkwardText, rest: record })],
  ])('returns the values that %s was built with', (source, arbitrary) => {
    const template = new UriTemplate(source);
    fc.assert(
      fc.property(arbitrary, (values) => {
        expect(template.match(template.build(values))).toEqual(values);
      }),
      { ...SEEDED, numRuns: 300 },
    );
  });

  it('finds only values that build can write again', () => {
    // Where values touch, a split may depend on how the URI was spelt.
    const separated = templates({ literals: ['/x/', '/y/'], operators: ['', '+', '/', '.', ';'] });
    holds(withUri(separated), ([source, uri]) => {
      const template = new UriTemplate(source);
      const params = template.match(uri);
      if (params) expect(template.match(template.build(params))).toEqual(params);
    });
  });

  it('scans to the same result as the general matcher', () => {
    const path = fc.constantFrom(
      ...['{v0}', '{v0}/y/{v1}', '{v0}.z/{+v1}', '{+v0}/y/', '{v0}{/v1*}', '{v0}.z{/v1}'],
      ...['{/v0}', '{v0}1', '{v0}é', 'é/{v0}', '{v0}%2f', '{v0}X/{v1}', '{v0}/y/{v1*}'],
    );
    const query = fc.constantFrom(
      '',
      '{?v2}',
      '{?v2*,v3}',
      '{?v2,v3*}',
      '?k=v{&v2}',
      '?k={v2}&j=1',
    );
    const sources = fc.tuple(fc.constantFrom('', 'x:', 'x://', 'X:/'), path, query);
    const runs = { all: 0, general: 0 };
    holds(withUri(sources.map((each) => each.join(''))), ([source, uri]) => {
      const parts = parse(source);
      const general = generalMatcher(parts, false);
      const scan = scanningMatcher(parts, (text) => {
        runs.general++;
        return general(text);
      });
      runs.all++;
      expect(scan(uri)).toStrictEqual(general(uri));
    });
    expect(runs.general).toBeLessThan(runs.all * 0.8);
  });

  it('picks a matcher that agrees with the general one for any template', () => {
    holds(withUri(templates()), ([source, uri]) => {
      const expected = generalMatcher(parse(source), false)(uri);
      expect(new UriTemplate(source).match(uri)).toStrictEqual(expected);
    });
  });
});

describe('any input', () => {
  it('makes no match throw', () => {
    const uris = fc.oneof(uriText, fc.string({ unit: 'binary' }));
    holds(fc.tuple(templates(), uris), ([source, uri]) => {
      const template = new UriTemplate(source);
      expect(() => [template.match(uri), template.matchExact(uri)]).not.toThrow();
    });
  });

  it('is a template or gets a UriTemplateError that points into it', () => {
    holds(textOf([...'{{}}ab.,*:10%+?/ é', '\ud800'], 8), (source) => {
      try {
        new UriTemplate(source).expand({ a: '1', b: '2' });
      } catch (error) {
        expect(error).toBeInstanceOf(UriTemplateError);
        expect(source[error.position]).toBeDefined();
      }
    });
  });
});

describe('a repeated variable', () => {
  it('matches back in every template that accepts it', () => {
    const sources = templates({ literals: ['', '', '/', '/y/', '-', ':', '.z'] })
      .map((source) => source.replace(/v[12]/g, 'v0').replaceAll('*', ''))
      .filter((source) => /v0.*v0/.test(source));
    const word = textOf([...'ab1'], 3, 1);
    const values = fc.record({ v0: word, v3: word, v4: word, v5: word });
    let accepted = 0;
    holds(fc.tuple(sources, values), ([source, given]) => {
      const template = new UriTemplate(source);
      try {
        template.match('');
      } catch {
        return;
      }
      accepted++;
      const uri = template.expand(given);
      const found = template.matchExact(uri);
      expect(found && template.expand(found)).toBe(uri);
    });
    expect(accepted).toBeGreaterThan(SEEDED.numRuns / 10);
  });
});
