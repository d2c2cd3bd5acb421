import { relative } from 'node:path';
import type { KnipConfig } from 'knip';
import { ENTRIES, LIBRARIES, ROOT } from './tooling/checks/src/workspace.ts';

const libraries = LIBRARIES.map((library) => [
  relative(ROOT, library.folder),
  {
    entry: ENTRIES.filter(({ owner }) => owner === library).map(({ source }) =>
      relative(library.folder, source),
    ),
  },
]);

export default {
  ignoreBinaries: ['openssl', 'pg_config', 'redis-server'],
  // The schema of a type that is another type under a second name is the same object.
  ignoreIssues: { 'packages/protocol/src/*.ts': ['duplicates'] },
  workspaces: {
    ...Object.fromEntries(libraries),
    // For the command that tooling/prepare.js bundles.
    '.': {
      ignoreDependencies: [/-wasm$/, '@vscode/ripgrep', 'libpg-query', 'libsql'],
      entry: ['tooling/config/server-chunk.js'],
    },
    // Its tsup config names its entries.
    'packages/documents': {},
    'packages/explorer': { entry: ['src/index.ts', 'page/main.ts'] },
    // Loaded by name or by path, in a child process or another runtime.
    'tooling/tests': { entry: ['runtimes/*.fixture.ts', '*/*.fixture.js'] },
    'tooling/conformance': { ignoreDependencies: ['@modelcontextprotocol/conformance'] },
    // Run as commands, or imported by the examples in the docs.
    'tooling/checks': {
      ignoreDependencies: [
        '@arethetypeswrong/cli',
        '@types/pg',
        'pg',
        'publint',
        /^@mcp-resources\//,
        /^@modelcontextprotocol\//,
        'rate-limiter-flexible',
        'redis',
        'zod',
      ],
    },
  },
} satisfies KnipConfig;
