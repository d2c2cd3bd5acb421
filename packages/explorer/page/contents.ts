import type { BlobResourceContents, TextResourceContents } from '@mcp-resources/protocol';
import { toBase64 } from './base64.ts';
import { emptyState, make } from './dom.ts';
import { layOut } from './json.ts';
import { inAddress } from './links.ts';
import { jsonText, plainText } from './text.ts';

type Part = TextResourceContents | BlobResourceContents;

const JSON_TYPE = /^application\/([\w.-]+\+)?json\b/i;
const IMAGE_TYPE = /^image\/[\w.+-]+/i;

/** Text that a server may convert for a model. */
const CONVERTED_TYPE = /html|ipynb|rtf/i;

/** Whether a model may be given other text than these contents show: a PDF's, or that of UTF-16. */
export function isDocument([part, ...others]: Part[]): boolean {
  if (!part || others.length > 0) return false;
  const { mimeType = '' } = part;
  return 'text' in part ? CONVERTED_TYPE.test(mimeType) : !IMAGE_TYPE.test(mimeType);
}

/** Shows one part of the read of `uri`, as text or as an image. Nothing in it can become markup. */
export function figureOf(part: Part, uri: string): HTMLElement {
  const { mimeType = 'unknown type' } = part;
  const size = 'text' in part ? new Blob([part.text]).size : atob(part.blob).length;
  const source = inAddress(part.uri) === inAddress(uri) ? '' : `${part.uri} · `;
  const caption = `${source}${mimeType} · ${size.toLocaleString()} ${size === 1 ? 'byte' : 'bytes'}`;
  const body = size === 0 ? [emptyState('This resource is empty.')] : bodyOf(part, mimeType);
  return make('figure', {}, make('figcaption', {}, caption), ...body);
}

function bodyOf(part: Part, mimeType: string): HTMLElement[] {
  const imageType = IMAGE_TYPE.exec(mimeType)?.[0];
  if (!('text' in part)) {
    return [
      imageType
        ? imageOf(part.uri, imageType, part.blob)
        : emptyState('Binary data has no preview.'),
    ];
  }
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
