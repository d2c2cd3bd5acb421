import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cycles, importsIn, serverFaults } from './imports.ts';
import { BUNDLED, PUBLISHED, ROOT } from './workspace.ts';

const server = importsIn(join(ROOT, 'packages/server/src'));

test.each([...PUBLISHED, ...BUNDLED])('the files of $name form no cycle', ({ folder }) => {
  expect(cycles(importsIn(folder))).toEqual([]);
});

test('a cycle is found', () => {
  const files = { 'a.ts': ['b.ts'], 'b.ts': ['a.ts'] };
  expect(cycles(new Map(Object.entries(files)))).toEqual(['a.ts > b.ts > a.ts']);
});

test("the server's imports point down its folders", () => {
  expect(serverFaults(server)).toEqual([]);
});

test('an import of types alone counts', () => {
  expect(server.get('dispatch/context.ts')).toContain('base/auth.ts');
});

test.each([
  [{ 'base/a.ts': ['live/b.ts'] }, 'base/a.ts imports live/b.ts, above it'],
  [{ 'rpc/a.ts': ['index.ts'] }, 'rpc/a.ts imports index.ts, above it'],
  [{ 'utils/a.ts': [] }, 'utils/a.ts is in no layer'],
])('%j is found', (files, fault) => {
  expect(serverFaults(new Map(Object.entries(files)))).toEqual([fault]);
});
