import { beforeAll, describe, expect, test } from 'vitest';
import { type Check, requiredScenarios, runSuite } from './suite.fixture.ts';

const REVISIONS = [
  {
    revision: '2025-11-25',
    total: 30,
    required: await requiredScenarios('2025-11-25'),
    unscored: ['json-schema-2020-12', 'server-session-lifecycle'],
  },
  {
    revision: '2026-07-28',
    total: 37,
    required: await requiredScenarios('2026-07-28'),
    unscored: [
      'json-schema-2020-12',
      'http-header-validation',
      'http-custom-header-server-validation',
    ],
  },
];

// `INFO` is a remark, such as which of two allowed forms an answer took.
const fallsShort = ({ status, details }: Check) =>
  !['SUCCESS', 'INFO'].includes(status) || details?.untestable || details?.skipped;

describe.each(REVISIONS)('conformance to $revision', ({ revision, total, required, unscored }) => {
  let run: Awaited<ReturnType<typeof runSuite>>;
  beforeAll(async () => {
    run = await runSuite('--requirements', revision);
  });

  test(`the suite accepts all ${total} required scenarios`, () => {
    expect(required).toHaveLength(total);
    expect(run.exitCode, run.output).toBe(0);
  });

  test('the server hid no error', () => {
    expect(run.serverErrors).toBe('');
  });

  test.each([...required, ...unscored])('%s passes every check', (scenario) => {
    const checks = run.checks.get(scenario) ?? [];
    expect(checks.filter(fallsShort)).toEqual([]);
    expect(checks.map(({ status }) => status)).toContain('SUCCESS');
  });
});

test.each(['enumeration', 'manifest', 'directory'])(
  'sep-2640-skills-%s passes every check',
  async (name) => {
    const scenario = `sep-2640-skills-${name}`;
    const run = await runSuite('--scenario', scenario);
    const checks = run.checks.get(scenario) ?? [];
    expect(checks.filter(fallsShort)).toEqual([]);
    expect(checks.map(({ status }) => status)).toContain('SUCCESS');
    expect([run.exitCode, run.serverErrors], run.output).toEqual([0, '']);
  },
);
