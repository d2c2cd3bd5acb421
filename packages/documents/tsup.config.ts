import { copyFile } from 'node:fs/promises';
import { defineConfig } from 'tsup';
import library from '../../tooling/config/tsup.config.ts';

// The worker is a program of its own, which no entry point imports.
export default defineConfig(async (options) => ({
  ...(typeof library === 'function' && (await library(options))),
  entry: ['src/index.ts', 'src/document-worker.ts'],
  dts: options.dts ?? { entry: 'src/index.ts' },
  // Our patch of hucre reaches users only if it is built in, and its licence goes with it.
  onSuccess: () => copyFile('node_modules/hucre/LICENSE', 'dist/hucre.LICENSE'),
}));
