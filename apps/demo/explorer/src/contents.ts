import type { BlobResourceContents, TextResourceContents } from '@mcp-resources/protocol';
import { emptyState, make } from './dom.ts';

const JSON_TYPE = /^application\/([\w.-]+\+)?json\b/i;
const IMAGE_TYPE = /^image\/[\w.+-]+$/i;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|[^\s"{}[\],]+/g;

/** Shows one part of a read, as text or as an image. Nothing in it can become markup. */
export function figureOf(part: TextResourceContents | BlobResourceContents): HTMLElement {
  const { mimeType = 'unknown type' } = part;
  const size = 'text' in part ? new Blob([part.text]).size : atob(part.blob).length;
  const caption = `${mimeType} · ${size.toLocaleString()} ${size === 1 ? 'byte' : 'bytes'}`;
  const body = size === 0 ? emptyState('This resource is empty.') : bodyOf(part, mimeType);
  return make('figure', {}, make('figcaption', {}, caption), body);
}

function bodyOf(part: TextResourceContents | BlobResourceContents, mimeType: string): HTMLElement {
  if ('text' in part) {
    return JSON_TYPE.test(mimeType) && isJson(part.text)
      ? layOut(part.text)
      : make('pre', {}, part.text);
  }
  return IMAGE_TYPE.test(mimeType)
    ? make('img', { src: `data:${mimeType};base64,${part.blob}`, alt: part.uri })
    : emptyState('Binary data has no preview.');
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

// Works on the tokens, since parsing and printing again would round long numbers.
function layOut(json: string): HTMLElement {
  const pre = make('pre');
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(depth)}`;
  for (const [token] of json.matchAll(JSON_TOKEN)) {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;

    if (token === '{' || token === '[' || token === ',') pre.append(token, newLine());
    else if (token === '}' || token === ']') pre.append(newLine(), token);
    else if (token.endsWith(':')) pre.append(token, ' ');
    else pre.append(make('span', { className: token[0] === '"' ? 'string' : 'literal' }, token));
  }
  return pre;
}
