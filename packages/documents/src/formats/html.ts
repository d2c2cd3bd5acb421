import { isUtf8 } from 'node:buffer';
import type { Conversion } from '@mcp-resources/server';
import { type ElementNode, htmlToMarkdown, type TransformPlugin } from '@mdream/js';
import { decodeBuffer } from 'encoding-sniffer';
import { plainWords, tidy } from './markdown.ts';

/** The converter drops the space in `a<span> </span>b`, and keeps one that stands before the tag. */
const SPACE_IN_TAGS =
  /((?:<(?:span|font|a|b|i|u|s|em|strong|small|su[bp]|\w+:\w+)(?:\s[^<>]*)?>)+)(\s+)(?=<)/gi;
const NOT_DISPLAYED = /(?:^|;)\s*display\s*:\s*none\b/i;

export function convert(bytes: Uint8Array): Conversion {
  // A page that a source has decoded, or an editor has saved again, still names its old encoding.
  const userEncoding = isUtf8(bytes) ? 'utf-8' : undefined;
  const html = decodeBuffer(Buffer.from(bytes), { userEncoding });
  return { text: tidy(markdownOf(html)) };
}

export function markdownOf(html: string): string {
  const spaced = html.replace(SPACE_IN_TAGS, '$2$1');
  return plainWords(htmlToMarkdown(spaced, { hooks: [displayedOnly()] }));
}

/** The converter's own filter would also drop text that is only placed by its position. */
function displayedOnly(): TransformPlugin {
  const hidden = new WeakSet<object>();
  return {
    beforeNodeProcess({ node }) {
      const { style = '' } = (node as ElementNode).attributes ?? {};
      const skip = Boolean(node.parent && hidden.has(node.parent)) || NOT_DISPLAYED.test(style);
      if (skip) hidden.add(node);
      return { skip };
    },
  };
}
