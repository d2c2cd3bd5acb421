import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';
import { filesUnder, ROOT } from '../checks/src/workspace.ts';

const integrationTests = '{packages,apps,tooling}/**/*.integration.test.ts';
const examples = 'tooling/checks/src/examples.test.ts';
/** The tests that replace a module or set OpenTelemetry's globals, and so need a process of their own. */
const isolated = filesUnder(ROOT, /(?<!\.integration)\.test\.ts$/)
  .filter((file) => /vi\.mock\(|\.register\(/.test(readFileSync(file, 'utf8')))
  .map((file) => relative(ROOT, file).replaceAll('\\', '/'));
const timeouts = { testTimeout: 30_000, hookTimeout: 30_000 };

// Time-outs only catch a test that hangs, so they leave room for a busy machine.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,apps,tooling}/**/*.test.ts'],
          exclude: [...defaultExclude, integrationTests, examples, ...isolated],
          isolate: false,
          unstubEnvs: true,
          ...timeouts,
        },
      },
      { test: { name: 'isolated', include: isolated, ...timeouts } },
      {
        test: {
          name: 'types',
          include: [examples],
          typecheck: {
            enabled: true,
            include: ['packages/*/src/**/*.test-d.ts'],
            tsconfig: 'tooling/config/tsconfig.type-tests.json',
          },
        },
      },
      {
        test: {
          name: 'integration',
          include: [integrationTests],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
