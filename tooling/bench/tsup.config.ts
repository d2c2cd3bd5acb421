import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/main.ts', 'src/programs/*.ts'],
  // Each program is one file, and loads every package from node_modules as a user's would.
  external: [/^[@a-z][^:]*$/],
  // The documents' fixtures bring this with them.
  noExternal: ['fflate'],
  splitting: false,
  format: 'esm',
  target: 'es2022',
  clean: true,
  removeNodeProtocol: false,
  silent: true,
});
