// The converters alone: writes the text of each document that is named into the working folder.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import * as anydoc from '@firecrawl/anydoc-wasm';
import * as liteparse from '@llamaindex/liteparse-wasm';
import { read } from 'hucre';

const wasm = (name: string) => ({ module: readFileSync(new URL(import.meta.resolve(name))) });
anydoc.initSync(wasm('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm'));
liteparse.initSync(wasm('@llamaindex/liteparse-wasm/liteparse_wasm_bg.wasm'));
const parser = new liteparse.LiteParse({
  outputFormat: 'markdown',
  ocrEnabled: false,
  quiet: true,
});

async function textOf(path: string): Promise<string> {
  const bytes = readFileSync(path);
  if (path.endsWith('.pdf')) return (await parser.parse(bytes)).text;
  if (!path.endsWith('.xlsx')) return anydoc.toMarkdownBytes(bytes);
  return (await read(bytes)).sheets.flatMap(({ rows }) => rows).join('\n');
}

for (const path of process.argv.slice(2)) writeFileSync(`${basename(path)}.md`, await textOf(path));
