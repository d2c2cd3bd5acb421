import type { BlobResourceContents, ContentBlock } from '@mcp-resources/protocol';
import { clip } from './text.ts';

/** Providers take an image of at most 5 MB in base64. */
export const MOST_MEDIA_BYTES = 3_750_000;

const IMAGE_SIGNATURES = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xFF\xD8\xFF/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
] as const;
const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml|toml|sql)$/;

/** What is known of a blob beyond its content, which may then be only its start. */
export interface BlobFacts {
  readonly size: number;
  /** The encoding in which it is not text. */
  readonly encoding: string;
}

/** The type of an image that providers accept, by its first bytes, given as one character for each. */
export function imageTypeOf(start: string): string | undefined {
  return IMAGE_SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** A blob as a block that providers accept. Without a budget, any that is not an image goes whole. */
export function blobForModel(
  resource: BlobResourceContents,
  uri: string,
  maxChars: number,
  facts?: BlobFacts,
): ContentBlock {
  const { blob: data, mimeType = 'application/octet-stream' } = resource;
  const given = Math.floor((data.length * 3) / 4) - (data.slice(-2).split('=').length - 1);
  const size = facts?.size ?? given;
  const words = (what: string): ContentBlock => ({
    type: 'text',
    text: `${clip(resource.uri, 150)} (${clip(mimeType, 80)}, ${size} bytes) ${what}`,
  });
  const type = mimeType.toLowerCase().split(';', 1)[0] as string;
  const isUnbounded = maxChars === Number.POSITIVE_INFINITY;
  if (isUnbounded && resource.uri !== uri) return { type: 'resource', resource };

  const isTrusted = isUnbounded && IMAGE_SIGNATURES.some(([accepted]) => accepted === type);
  const imageType = imageTypeOf(atob(data.slice(0, 16))) ?? (isTrusted ? type : undefined);
  const fits = isUnbounded || size <= MOST_MEDIA_BYTES;
  if (imageType) {
    return fits
      ? { type: 'image', data, mimeType: imageType }
      : words(`is an image too large to show. The limit is ${MOST_MEDIA_BYTES} bytes.`);
  }
  if (type.startsWith('image/')) {
    return words('cannot be shown: its bytes are not PNG, JPEG, GIF or WebP.');
  }
  if (type.startsWith('audio/') && fits) return { type: 'audio', data, mimeType };
  if (facts && TEXT_TYPE.test(type)) {
    return words(
      `is not text in ${facts.encoding}. If it is in another encoding, the server must be given that as its encoding option (--encoding in the command).`,
    );
  }
  if (size === 0) return words('is empty.');
  const isSmall = size <= given && data.length <= maxChars / 4;
  return isSmall ? { type: 'resource', resource } : words('is binary, and too large to show.');
}
