import { readFileSync } from 'node:fs';
import { type ConvertErrorCode, initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import type { Conversion } from '@mcp-resources/server';
import { plainWords, tidy } from './markdown.ts';
import { BROKEN, LOCKED } from './problems.ts';

const WASM = import.meta.resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm');
initSync({ module: readFileSync(new URL(WASM)) });

const TOO_COMPLEX = {
  problem: 'It is too complex to convert: it unpacks to too much, or is nested too deeply.',
};

/** Word, slides and EPUB. The bytes decide which, as a `.doc` is often RTF. */
export function convert(bytes: Uint8Array): Conversion {
  try {
    return { text: tidy(plainWords(toMarkdownBytes(bytes))) };
  } catch (error) {
    const { code } = error as Error & { code?: ConvertErrorCode };
    if (code === undefined) throw error;
    if (code === 'encrypted') return LOCKED;
    // The error's own message may quote the document, and `redact` would not see it.
    return code === 'resourceLimit' ? TOO_COMPLEX : BROKEN;
  }
}
