import { readFileSync } from 'node:fs';
import { defineConfig } from 'tsup';

const manifest: { exports?: Record<string, string | { default: string }> } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);

// A library's entries follow from its `exports`. A program names its entry on the command line.
const libraryEntries = Object.values(manifest.exports ?? {})
  .filter((target) => typeof target !== 'string')
  .map((target) => target.default.replace(/^\.\/dist\/(.+)\.js$/, 'src/$1.ts'));

export default defineConfig(({ entry }) => ({
  entry: entry ?? libraryEntries,
  dts: entry === undefined,
  format: 'esm',
  target: 'es2022',
  sourcemap: true,
  clean: true,
  removeNodeProtocol: false,
}));
