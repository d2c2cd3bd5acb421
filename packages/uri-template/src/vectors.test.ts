import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { UriTemplate, UriTemplateError } from './index.ts';

const folder = process.env.TEST_VECTORS;

function casesIn(...files) {
  return files.flatMap((file) => {
    const groups = JSON.parse(readFileSync(join(folder, 'uri-template', `${file}.json`), 'utf8'));
    return Object.values(groups).flatMap(({ variables, testcases }) =>
      testcases.map(([source, result]) => ({ source, variables, accepted: [result].flat() })),
    );
  });
}

const expansions = () => casesIn('spec-examples', 'spec-examples-by-section', 'extended-tests');

describe.skipIf(!folder)('the uritemplate-test suite', () => {
  it('expands all 234 cases', () => {
    const cases = expansions();
    expect(cases).toHaveLength(234);
    for (const { source, variables, accepted } of cases) {
      expect(accepted, source).toContain(new UriTemplate(source).expand(variables));
    }
  });

  it('refuses all 36 bad cases', () => {
    const cases = casesIn('negative-tests');
    expect(cases).toHaveLength(36);
    for (const { source, variables } of cases) {
      expect(() => new UriTemplate(source).expand(variables), source).toThrow(UriTemplateError);
    }
  });

  it('matches all 389 accepted URIs back, to values that expand to the very same URI', () => {
    const cases = expansions().flatMap(({ source, accepted }) =>
      accepted.map((uri) => [source, uri]),
    );
    expect(cases).toHaveLength(389);
    for (const [source, uri] of cases) {
      const template = new UriTemplate(source);
      const values = template.matchExact(uri);
      expect(values && template.expand(values), source).toBe(uri);
    }
  });
});
