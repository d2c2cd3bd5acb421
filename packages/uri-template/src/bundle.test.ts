import { fileURLToPath } from 'node:url';
import { createContext, runInContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';

async function bundle(options) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('index.ts', import.meta.url))],
    bundle: true,
    minify: true,
    target: 'es2022',
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

describe('the bundle', () => {
  it('is under 8 KB, minified and gzipped', async () => {
    expect(gzipSync(await bundle({ format: 'esm' }), { level: 9 }).length).toBeLessThan(8192);
  });

  it('runs with no host API, and where code may not be made from strings', async () => {
    const context = createContext({}, { codeGeneration: { strings: false } });
    runInContext(await bundle({ format: 'iife', globalName: 'library' }), context);
    const script = `
      const router = new library.Router().add('x/{a}', 1).add('y/{a}-{b}', 2);
      const { template, params } = router.match('y/1-2');
      [router.match('x/0').params.a, template.build(params), template.matchExact('y/1-3').b].join()`;
    expect(runInContext(script, context)).toBe('0,y/1-2,3');
  });
});
