import { expect, test } from 'vitest';
import { layeringFaults } from './layering.ts';
import { ENTRIES } from './workspace.ts';

test.each(ENTRIES)('$specifier keeps to its layer', (entry) => {
  expect(layeringFaults(entry)).toEqual([]);
});

test.each([
  ['server', "import 'node:fs'", 'a Node built-in'],
  ['server', "await import('crypto')", 'a Node built-in'],
  ['transport-http', "import type { Server } from 'node:http'", 'a Node built-in'],
  ['uri-template', "new Function('return 1')", 'evaluates text as code'],
  ['server', "export { serveStdio } from '@mcp-resources/transport-stdio'", 'not below it'],
  ['redis', "import '@mcp-resources/server/src/core.ts'", 'no entry point'],
  ['redis', "import '../../server/src/core.ts'", 'outside its package'],
  ['server', "import '@modelcontextprotocol/sdk/types.js'", 'not among its dependencies'],
])('in %s, %s is found behind another import', (name, source, fault) => {
  const entry = ENTRIES.find(({ specifier }) => specifier === `@mcp-resources/${name}`);
  const read = (file) => (file === entry.source ? "import './inner.ts'" : source);
  expect(layeringFaults(entry, read)).toEqual([expect.stringContaining(fault)]);
});

test('a bundled package is held to the rules of the entry that takes it in', () => {
  const faultsIn = (name) => {
    const entry = ENTRIES.find(({ specifier }) => specifier === `@mcp-resources/${name}`);
    const read = (file) =>
      file === entry.source ? "import '@mcp-resources/transport-shared'" : "import 'node:fs'";
    return layeringFaults(entry, read);
  };
  expect(faultsIn('transport-stdio')).toEqual([]);
  expect(faultsIn('transport-http')).toEqual([expect.stringContaining('a Node built-in')]);
  expect(faultsIn('server')).toEqual([expect.stringContaining('not below it')]);
});
