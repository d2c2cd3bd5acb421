import type { BlobResourceContents, ContentBlock } from '@mcp-resources/protocol';
import { CONVERTED_TYPE, OTHER_DOCUMENT_TYPE } from '../document-types.ts';
import { clip } from '../text.ts';
import type { Contents } from '../view.ts';

/** Providers take an image of at most 5 MB in base64. */
const MOST_MEDIA_BYTES = 3_750_000;

const IMAGE_SIGNATURES = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xFF\xD8\xFF/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
] as const;

/**
 * A blob as an image or audio that providers accept, or else as words that say what it is. With a
 * `size`, the blob may be only the start of so many bytes.
 */
export function forModel(resource: BlobResourceContents, size = sizeOf(resource.blob)): Contents {
  const { uri, blob, mimeType = 'application/octet-stream' } = resource;
  const words = (what: string): Contents => ({
    uri,
    text: `${clip(uri, 150)} (${clip(mimeType, 80)}, ${size} bytes) ${what}`,
  });
  const type = mimeType.toLowerCase();
  const start = atob(blob.slice(0, 16));
  const [imageType] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];

  if (size === 0) return words('is empty.');
  if (imageType || type.startsWith('audio/')) {
    if (size <= MOST_MEDIA_BYTES) return { ...resource, mimeType: imageType ?? type };
    const kind = imageType ? 'an image' : 'audio';
    return words(`is ${kind} too large to show. The limit is ${MOST_MEDIA_BYTES} bytes.`);
  }
  if (type.startsWith('image/')) {
    return words('cannot be shown: its bytes are not PNG, JPEG, GIF or WebP.');
  }
  if (CONVERTED_TYPE.test(type)) {
    return words('is a document. To give its text, the server needs @mcp-resources/documents.');
  }
  if (OTHER_DOCUMENT_TYPE.test(type)) return words('is a document in a format that is not read.');
  return words(
    start.startsWith('PK\x03\x04')
      ? 'is a zip archive, and is not opened.'
      : 'is binary, not text.',
  );
}

/** Plain blocks where possible, because a client without resources may not show embedded ones. */
export function toBlock(contents: Contents, uri: string): ContentBlock {
  if ('text' in contents) {
    return contents.uri === uri
      ? { type: 'text', text: contents.text }
      : { type: 'resource', resource: contents };
  }
  const { blob: data, mimeType = '' } = contents;
  return { type: mimeType.startsWith('audio/') ? 'audio' : 'image', data, mimeType };
}

function sizeOf(base64: string): number {
  return Math.floor((base64.length * 3) / 4) - (base64.slice(-2).split('=').length - 1);
}
