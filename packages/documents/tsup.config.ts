import { defineConfig } from 'tsup';
import library from '../../tooling/config/tsup.config.ts';

// The worker is a program of its own, which no entry point imports.
export default defineConfig(async (options) => ({
  ...(typeof library === 'function' && (await library(options))),
  entry: ['src/index.ts', 'src/document-worker.ts'],
  dts: options.dts ?? { entry: 'src/index.ts' },
}));
