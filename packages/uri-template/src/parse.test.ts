import { describe, expect, it } from 'vitest';
import { UriTemplate } from './index.ts';

describe('a malformed template', () => {
  it.each([
    ['x/{id', 2, 'Unclosed "{"'],
    ['x/id}', 4, 'Unexpected "}"'],
    ['x/{a{b}}', 4, 'Unexpected "{"'],
    ['x/{}', 3, 'Expected a variable name'],
    ['x/{a,}', 5, 'Expected a variable name'],
    ['x/{!a}', 3, 'Expected a variable name'],
    ['x{?a, b}', 5, 'Expected a variable name'],
    ['x/{user-id}', 7, 'Unexpected "-" (use "_" in a name)'],
    ['x/{a😀}', 4, 'Unexpected "😀"'],
    ['x/{a.}', 4, 'Unexpected "."'],
    ['x/{a:0}', 4, '1 to 9999'],
    ['x/{a:10000}', 4, '1 to 9999'],
    ['x/{a*:2}', 5, 'one modifier'],
    ['x/{a:2*}', 6, 'Unexpected "*"'],
    ['x/100%', 5, 'two hex digits'],
    ['x/{a}\n', 5, 'Unexpected "\\n"'],
    ['x/\ud800', 2, 'Unexpected'],
  ])('%j is refused at %i', (source, position, cause) => {
    expect(() => new UriTemplate(source)).toThrow(
      expect.objectContaining({
        name: 'UriTemplateError',
        position,
        message: expect.stringContaining(cause),
      }),
    );
  });
});

describe('a template', () => {
  it('keeps its source as it was given', () => {
    const template = new UriTemplate('doc://año/{n}');
    expect([template.source, `${template}`]).toEqual(['doc://año/{n}', 'doc://año/{n}']);
  });

  it('lists its variables', () => {
    expect(new UriTemplate('{a,b:3}/{+c}{/d*}{?e}').variables).toStrictEqual([
      { name: 'a', operator: '', explode: false, required: true },
      { name: 'b', operator: '', explode: false, maxLength: 3, required: false },
      { name: 'c', operator: '+', explode: false, required: true },
      { name: 'd', operator: '/', explode: true, required: false },
      { name: 'e', operator: '?', explode: false, required: false },
    ]);
  });

  it('describes a repeated variable once, by all its uses', () => {
    expect(new UriTemplate('{/a:1,b:1}/{a}{?b:4}').variables).toStrictEqual([
      { name: 'a', operator: '/', explode: false, required: true },
      { name: 'b', operator: '/', explode: false, maxLength: 4, required: false },
    ]);
  });
});
