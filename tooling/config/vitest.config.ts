import { defaultExclude, defineConfig } from 'vitest/config';

const integrationTests = '{packages,apps,tooling}/**/*.integration.test.ts';

// Time-outs only catch a test that hangs, so they leave room for a busy machine.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,apps,tooling}/**/*.test.ts'],
          exclude: [...defaultExclude, integrationTests],
          testTimeout: 30_000,
          hookTimeout: 30_000,
        },
      },
      {
        test: {
          name: 'types',
          typecheck: {
            enabled: true,
            only: true,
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
