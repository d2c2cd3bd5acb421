import { readFileSync } from 'node:fs';
import {
  type ConvertErrorCode,
  type Format,
  formatFromBytes,
  initSync,
  toMarkdownBytes,
} from '@firecrawl/anydoc-wasm';
import type { Conversion } from '@mcp-resources/server';
import { type Supplement, withAsides } from './asides.ts';
import { ofDoc } from './doc.ts';
import { ofDocx } from './docx.ts';
import { plainWords, tidy } from './markdown.ts';
import { ofOdt } from './odt.ts';
import { BROKEN, LOCKED } from './problems.ts';
import { ofRtf } from './rtf.ts';

const WASM = import.meta.resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm');
initSync({ module: readFileSync(new URL(WASM)) });

const TOO_COMPLEX = {
  problem: 'It is too complex to convert: it unpacks to too much, or is nested too deeply.',
};

const SUPPLEMENTS: { [_ in Format]?: (bytes: Uint8Array) => Supplement } = {
  docx: ofDocx,
  odt: ofOdt,
  doc: (bytes) => ofDoc(bytes, markdownOf),
  rtf: (bytes) => ofRtf(bytes, markdownOf),
};

/** Word, slides and EPUB. The bytes decide which, as a `.doc` is often RTF. */
export function convert(bytes: Uint8Array): Conversion {
  try {
    // This comes first, as it refuses what is locked or unpacks to too much.
    const body = markdownOf(bytes);
    return { text: tidy(completed(body, bytes)) };
  } catch (error) {
    const { code } = error as Error & { code?: ConvertErrorCode };
    if (code === undefined) throw error;
    if (code === 'encrypted') return LOCKED;
    // The error's own message may quote the document, and `redact` would not see it.
    return code === 'resourceLimit' ? TOO_COMPLEX : BROKEN;
  }
}

function markdownOf(bytes: Uint8Array): string {
  return plainWords(toMarkdownBytes(bytes)).trimEnd();
}

function completed(body: string, bytes: Uint8Array): string {
  try {
    const format = formatFromBytes(bytes);
    const { mended, ...asides } = (format && SUPPLEMENTS[format]?.(bytes)) ?? {};
    return withAsides(mended ? markdownOf(mended) : body, asides);
  } catch {
    return `${body}\n\n[The file is damaged, so its headers, footers and comments were not read.]`;
  }
}
