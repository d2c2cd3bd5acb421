import { expect, test } from 'vitest';
import { serverFaults, serverImports } from './server-layers.ts';

const imports = serverImports();

test("the server's imports point down its folders, and form no cycle", () => {
  expect(serverFaults(imports)).toEqual([]);
});

test('an import of types alone counts', () => {
  expect(imports.get('rpc/responder.ts')).toEqual(['rpc/channel.ts']);
});

test.each([
  [{ 'base/a.ts': ['live/b.ts'] }, 'base/a.ts imports live/b.ts, above it'],
  [{ 'rpc/a.ts': ['index.ts'] }, 'rpc/a.ts imports index.ts, above it'],
  [{ 'rpc/a.ts': ['rpc/b.ts'], 'rpc/b.ts': ['rpc/a.ts'] }, 'cycle: rpc/a.ts > rpc/b.ts > rpc/a.ts'],
  [{ 'utils/a.ts': [] }, 'utils/a.ts is in no layer'],
])('%j is found', (files, fault) => {
  expect(serverFaults(new Map(Object.entries(files)))).toEqual([fault]);
});
