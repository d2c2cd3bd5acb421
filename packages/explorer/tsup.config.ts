import { readFileSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { defineConfig } from 'tsup';
import library from '../../tooling/config/tsup.config.ts';

const read = (path: string) => readFileSync(path, 'utf8');

const { outputFiles } = buildSync({
  entryPoints: ['page/main.ts', 'page/style.css'],
  outdir: 'page',
  write: false,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  // The package calls itself free of side effects, which its page is not.
  ignoreAnnotations: true,
  footer: { js: `/* eventsource-parser: ${read('node_modules/eventsource-parser/LICENSE')} */` },
});

// The page goes into the library's own code, so that it survives any bundler.
const define = {
  PAGE_HTML: JSON.stringify(read('page/index.html')),
  PAGE_ICON: JSON.stringify(read('page/icon.svg')),
  PAGE_SCRIPT: JSON.stringify(outputFiles.find(({ path }) => path.endsWith('.js'))?.text),
  PAGE_STYLE: JSON.stringify(outputFiles.find(({ path }) => path.endsWith('.css'))?.text),
};

export default defineConfig(async (options) => ({
  ...(typeof library === 'function' && (await library(options))),
  define,
}));
