import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['explorer/src/main.ts'],
  publicDir: 'explorer/public',
  outDir: 'dist/explorer',
  platform: 'browser',
  format: 'esm',
  target: 'es2022',
  noExternal: [/./],
  minify: true,
});
