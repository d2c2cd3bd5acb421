import { describe, expectTypeOf, it } from 'vitest';
import {
  type MatchParams,
  Router,
  type TemplateValues,
  UriTemplate,
  type VariableName,
} from './index.ts';

type Collected = string[] | Record<string, string>;

describe('MatchParams', () => {
  it('follows from the literal', () => {
    expectTypeOf(new UriTemplate('db://{id}{/path*}{?limit}').match('')).toEqualTypeOf<{
      id: string;
      path?: string[];
      limit?: string;
    } | null>();
  });

  it('requires only the first variable of a simple or reserved expression', () => {
    expectTypeOf<MatchParams<'{a,b}/{+c*,d:3}{.e}{;f}{#g}'>>().toEqualTypeOf<{
      a: string;
      b?: string;
      c: string[];
      d?: string;
      e?: string;
      f?: string;
      g?: string;
    }>();
  });

  it('lets only the last variable of the query collect', () => {
    expectTypeOf<MatchParams<'x{?a*}{&b*,c*}{#d*}'>>().toEqualTypeOf<{
      a?: string[];
      b?: string[];
      c?: Collected;
      d?: string[];
    }>();
    expectTypeOf<MatchParams<'x{?a*,b}'>>().toEqualTypeOf<{ a?: string[]; b?: string }>();
  });

  it('has a repeated variable once', () => {
    expectTypeOf<MatchParams<'{a:1}/{a}{?a}'>>().toEqualTypeOf<{ a: string }>();
  });

  it('is a record for a template known only as a string', () => {
    expectTypeOf<MatchParams<string>>().toEqualTypeOf<
      Record<string, string | Collected | undefined>
    >();
  });
});

describe('names', () => {
  const order = new UriTemplate('db://{id}{?limit:2,tags*}');

  it('lose their modifiers', () => {
    expectTypeOf<VariableName<typeof order.source>>().toEqualTypeOf<'id' | 'limit' | 'tags'>();
    expectTypeOf<VariableName<'db://all'>>().toBeNever();
    expectTypeOf<VariableName<string>>().toBeString();
  });

  it('must be spelt right', () => {
    // @ts-expect-error
    order.expand({ id: 1, limt: 5 });
    // @ts-expect-error
    order.build({ ID: 1 });
    // @ts-expect-error
    order.match('')?.limt;
    // @ts-expect-error
    order.matchExact('')?.limt;
  });
});

describe('TemplateValues', () => {
  type Values = TemplateValues<'{a}{?b*}'>;

  it('takes scalars, lists and maps', () => {
    expectTypeOf({ a: 1n, b: new Map([['k', true]]) }).toExtend<Values>();
    expectTypeOf({ a: null, b: [1, 'x'] as const }).toExtend<Values>();
    expectTypeOf({ a: [['nested']] }).not.toExtend<Values>();
    expectTypeOf({ a: new Date() }).not.toExtend<Values>();
  });

  it('takes whatever either match returns', () => {
    const template = new UriTemplate('{a}{?b*}');
    expectTypeOf(template.match('')).toExtend<Values | null>();
    expectTypeOf(template.matchExact('')).toExtend<Values | null>();
    expectTypeOf<MatchParams>().toExtend<TemplateValues>();
  });
});

describe('Router', () => {
  it('takes any template, and gives its own type of value', () => {
    const router = new Router<number>().add(new UriTemplate('x/{a}{/b*}'), 1);
    expectTypeOf(router.match('')?.value).toEqualTypeOf<number | undefined>();
  });

  it('takes a template whose text is a type parameter', () => {
    const add = <T extends string>(template: UriTemplate<T>) => new Router().add(template, 1);
    expectTypeOf(add).returns.toEqualTypeOf<Router<unknown>>();
  });
});
