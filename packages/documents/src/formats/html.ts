import type { Conversion } from '@mcp-resources/server';
import { htmlToMarkdown } from '@mdream/js';
import { decodeBuffer } from 'encoding-sniffer';
import { plainWords, tidy } from './markdown.ts';

export function convert(bytes: Uint8Array): Conversion {
  const html = decodeBuffer(Buffer.from(bytes), { defaultEncoding: 'utf-8' });
  return { text: tidy(markdownOf(html)) };
}

export function markdownOf(html: string): string {
  return plainWords(htmlToMarkdown(html));
}
