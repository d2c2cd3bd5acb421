import { posix } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { markedEncoding } from '../encodings.ts';
import { type OpenFile, readBytes } from '../open-file.ts';

/** Files whose text only a converter can get at. */
const DOCUMENTS =
  `pdf doc docx docm ppt pptx pptm xls xlsx xlsm xlsb odt ods odp odg epub msg mpp numbers
  pages vsd vsdx xps`.split(/\s+/);
/** Others that are never text, and often large. Ripgrep need not open them. */
const MEDIA =
  `7z avi avif bin bmp bz2 class dll dmg dylib exe flac gguf gif gz heic ico img iso jar jpeg
  jpg m4a mkv mov mp3 mp4 npy ogg onnx otf pack parquet png pyc qcow2 rar safetensors so sqlite tar tgz tif
  tiff ttf vmdk wasm wav webm webp woff woff2 xz zip zst`.split(/\s+/);

export const NEVER_TEXT = [...DOCUMENTS, ...MEDIA];

const START_BYTES = 16 * 1024;
/** A crash or a rotation leaves such a run in a log. Binary formats have NULs that stand alone. */
const RUN_OF_NULS = /\0{4,}/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const CONTROL = /[\0-\x06\x0e-\x1a\x1c-\x1f]/;

export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}

export function isDocument(extension: string): boolean {
  return DOCUMENTS.includes(extension);
}

/** Whether a file is text, as far as its start shows. */
export async function isText(file: OpenFile, encoding: string): Promise<boolean> {
  const start = await readBytes(file, 0, START_BYTES);
  if ((markedEncoding(start) ?? encoding).startsWith('utf-16')) return true;
  const rest = start.toString('latin1').replace(RUN_OF_NULS, '');
  if (!CONTROL.test(rest)) return rest !== '';
  // A terminal's log has control characters too.
  return !start.includes(0) && !new StringDecoder().write(start).includes('\uFFFD');
}
