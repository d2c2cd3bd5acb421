import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

/** Bundles names from the built package as a web page would. */
async function bundle(names, entry) {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `export { ${names} } from '${entry}';`,
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
    },
    bundle: true,
    minify: true,
    platform: 'browser',
    globalName: 'bundled',
    metafile: true,
    write: false,
  });
  return { code: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

test('the schemas work without Node and without eval', async () => {
  const { code } = await bundle('ReadResourceResultSchema', '@mcp-resources/protocol');
  const accepts = (blob) =>
    runInNewContext(
      `${code}; bundled.ReadResourceResultSchema.safeParse({ contents: [{ uri: 'a:b', blob }] }).success`,
      { atob, blob },
      { contextCodeGeneration: { strings: false } },
    );
  expect(accepts('AAEC')).toBe(true);
  expect(accepts('AAE!')).toBe(false);
});

test('a bundle with one schema stays under 40 kB compressed, zod included', async () => {
  const { code } = await bundle('ResourceSchema', '@mcp-resources/protocol');
  expect(gzipSync(code).length).toBeLessThan(40_000);
});

test('the rules of the wire load zod only to check a question', async () => {
  const { code } = await bundle('paramsProblem, modernResponder', '@mcp-resources/protocol/wire');
  expect(code).not.toContain('zod');
});

test('the constants do not load zod', async () => {
  const usesZod = async (entry) =>
    (await bundle('ErrorCode', entry)).inputs.some((path) => path.includes('/zod/'));
  expect(await usesZod('@mcp-resources/protocol/constants')).toBe(false);
  expect(await usesZod('@mcp-resources/protocol')).toBe(true);
});
