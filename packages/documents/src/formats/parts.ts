// The XML files in the zip that a DOCX or ODT file is.
import { DOMParser, type Document, type Node } from '@xmldom/xmldom';
import { strToU8, unzipSync, zipSync } from 'fflate';

type Parts = [path: string, xml: string][];

/** A second copy for older programs, and text that was moved away. */
const SKIPPED = /^(mc:Fallback|w:moveFrom)$/;
const BREAKS = /^(w:(p|br|cr)|text:(p|h|line-break))$/;
const SPACES = /^(w:p?tab|text:(tab|s))$/;

export function partsOf(zip: Uint8Array, paths: RegExp): Parts {
  const files = unzipSync(zip, { filter: ({ name }) => paths.test(name) });
  return Object.entries(files).map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]);
}

/** The zip with some parts replaced, if there are any. */
export function zipWith(zip: Uint8Array, parts: Parts): Uint8Array | undefined {
  if (parts.length === 0) return undefined;
  const changed = Object.fromEntries(parts.map(([path, xml]) => [path, strToU8(xml)]));
  return zipSync({ ...unzipSync(zip), ...changed }, { level: 0 });
}

export function parse(xml: string): Document {
  // It would print what it can recover from, and still throws for the rest.
  return new DOMParser({ onError: () => {} }).parseFromString(xml, 'text/xml');
}

/** The words below a node, with a line for each paragraph. */
export function textOf(node: Node): string {
  const { nodeName, nodeValue, parentNode, childNodes } = node;
  if (SKIPPED.test(nodeName)) return '';
  if (nodeName === '#text')
    return /^(w:t|text:.+)$/.test(parentNode?.nodeName ?? '') ? (nodeValue ?? '') : '';
  const text = [...childNodes].map(textOf).join('');
  return BREAKS.test(nodeName) ? `\n${text}\n` : SPACES.test(nodeName) ? ' ' : text;
}
