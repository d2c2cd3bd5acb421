import { isUtf8 } from 'node:buffer';
import type { Conversion } from '@mcp-resources/server';
import { htmlToMarkdown } from '@mdream/js';
import { decodeBuffer } from 'encoding-sniffer';
import { plainWords, tidy } from './markdown.ts';

export function convert(bytes: Uint8Array): Conversion {
  // A page that a source has decoded, or an editor has saved again, still names its old encoding.
  const userEncoding = isUtf8(bytes) ? 'utf-8' : undefined;
  const html = decodeBuffer(Buffer.from(bytes), { userEncoding });
  return { text: tidy(markdownOf(html)) };
}

export function markdownOf(html: string): string {
  return plainWords(htmlToMarkdown(html));
}
