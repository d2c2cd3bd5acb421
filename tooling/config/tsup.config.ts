import { readFileSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

const manifest: { name: string; exports?: Record<string, string | { default: string }> } =
  JSON.parse(readFileSync('package.json', 'utf8'));

// A library's entries follow from its `exports`. A program names its entry on the command line.
const libraryEntries = Object.values(manifest.exports ?? {})
  .filter((target) => typeof target !== 'string')
  .map((target) => target.default.replace(/^\.\/dist\/(.+)\.js$/, 'src/$1.ts'));

/**
 * The server's entries are always loaded together, and each file that Node loads costs a start most of
 * a millisecond. With every entry importing the main one, they share one chunk in place of seven.
 */
function inOneChunk(options: { inject?: string[]; ignoreAnnotations?: boolean }): void {
  options.inject = ['../../tooling/config/server-chunk.js'];
  options.ignoreAnnotations = true;
}

/** Keeps the protocol's constants in their own entry, and out of a chunk that would be one more file. */
const constantsApart: Plugin = {
  name: 'constants-apart',
  setup(build) {
    build.onResolve({ filter: /^\.\.?\/constants\.ts$/ }, () => ({
      path: './constants.js',
      external: true,
    }));
  },
};

export default defineConfig(({ entry }) => ({
  entry: entry ?? libraryEntries,
  dts: entry === undefined,
  format: 'esm',
  target: 'es2022',
  sourcemap: true,
  clean: true,
  removeNodeProtocol: false,
  esbuildPlugins: manifest.name === '@mcp-resources/protocol' ? [constantsApart] : [],
  esbuildOptions: manifest.name === '@mcp-resources/server' ? inOneChunk : undefined,
}));
