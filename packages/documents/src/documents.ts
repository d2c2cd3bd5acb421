import type { Converter } from '@mcp-resources/server';
import type { Conversions } from './conversions.ts';
import { kindOf } from './kinds.ts';
import { type DocumentsOptions, inMebibytes, settle } from './options.ts';

const FIRST_SWEEP_MS = 30_000;
const SWEEP_EVERY_MS = 24 * 60 * 60 * 1000;

/**
 * Lets the model's tools read and search PDF, Office, OpenDocument, EPUB, HTML and notebook files as
 * Markdown. Nothing is loaded or started before the first document. Throws if an option is wrong.
 *
 * @example
 * server.resource('file:///{+path}', directory('./drive', { convert: documents() }));
 */
export function documents(options: DocumentsOptions = {}): Converter {
  const settings = settle(options);
  let conversions: Promise<Conversions> | undefined;
  const load = () =>
    (conversions ??= import('./conversions.ts').then((it) => new it.Conversions(settings)));

  if (settings.cacheDir) {
    // Old text must go even if no document is ever met again.
    const sweep = async () => (await load()).sweep();
    setTimeout(sweep, FIRST_SWEEP_MS).unref();
    setInterval(sweep, SWEEP_EVERY_MS).unref();
  }

  return {
    accepts(resource) {
      const kind = kindOf(resource);
      return kind === 'html' ? settings.html === 'text' : kind !== undefined;
    },

    async convert(document) {
      const kind = kindOf(document);
      if (kind === undefined) return { problem: 'It is in no format that can be converted.' };
      if (kind === 'zip') return { problem: 'It is a zip archive, whose files are not opened.' };
      if (document.size === 0) return { text: '' };
      if (document.size > settings.maxFileSize) {
        const [size, limit] = [document.size, settings.maxFileSize].map(inMebibytes);
        return {
          problem: `It is too large to convert: it has ${size}, and the limit is ${limit}.`,
        };
      }
      return (await load()).of(document, kind);
    },
  };
}
