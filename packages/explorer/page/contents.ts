import type { BlobResourceContents, TextResourceContents } from '@mcp-resources/protocol';
import { toBase64 } from './base64.ts';
import { emptyState, make } from './dom.ts';
import { layOut } from './json.ts';
import { jsonText, markedText, plainText } from './text.ts';

type Part = TextResourceContents | BlobResourceContents;

const JSON_TYPE = /^application\/([\w.-]+\+)?json\b/i;
const IMAGE_TYPE = /^image\/[\w.+-]+/i;

/** Shows one part of the read of `uri`, as text or as an image. Nothing in it can become markup. */
export function figureOf(part: Part, uri: string, line?: number): HTMLElement {
  const { mimeType = 'unknown type' } = part;
  const size = 'text' in part ? new Blob([part.text]).size : atob(part.blob).length;
  const source = part.uri === uri ? '' : `${part.uri} · `;
  const caption = `${source}${mimeType} · ${size.toLocaleString()} ${size === 1 ? 'byte' : 'bytes'}`;
  const body = size === 0 ? [emptyState('This resource is empty.')] : bodyOf(part, mimeType, line);
  return make('figure', {}, make('figcaption', {}, caption), ...body);
}

function bodyOf(part: Part, mimeType: string, line?: number): HTMLElement[] {
  const imageType = IMAGE_TYPE.exec(mimeType)?.[0];
  if (!('text' in part)) {
    return [
      imageType
        ? imageOf(part.uri, imageType, part.blob)
        : emptyState('Binary data has no preview.'),
    ];
  }
  // A line's number counts in the text as it came.
  if (line !== undefined) return [markedText(part.text, line)];
  if (imageType) {
    const source = make('details', {}, make('summary', {}, 'Source'), plainText(part.text));
    return [imageOf(part.uri, imageType, toBase64(part.text)), source];
  }
  const json = JSON_TYPE.test(mimeType) ? layOut(part.text) : undefined;
  return [json === undefined ? plainText(part.text) : jsonText(json)];
}

// As an image, an SVG runs no script and loads nothing. Unlike `blob:`, `data:` keeps it out of
// this origin even when it is opened in a tab of its own.
function imageOf(uri: string, type: string, base64: string): HTMLElement {
  const image = make('img', { src: `data:${type};base64,${base64}`, alt: uri });
  image.onerror = () => image.replaceWith(emptyState('The browser cannot show this image.'));
  return image;
}
