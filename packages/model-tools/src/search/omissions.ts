import { clip } from '../text.ts';
import type { Source } from '../view.ts';

const MOST_NAMED = 3;
const LONGEST_NOTE = 240;
const LONGEST_NAMES = 160;

/** What a search could not look into, so that its result can say so. It holds only what the caller may see. */
export class Omissions {
  /** The sources that failed or ran out of time. */
  readonly troubled = new Set<Source>();
  /** Those of them that ran out of time. */
  readonly unfinished = new Set<Source>();
  /** The documents that were passed over for being slow. */
  readonly slow = new Set<string>();
  readonly #notes = new Set<string>();
  readonly #late = new Set<string>();
  readonly #documents = {
    unconverted: new Set<string>(),
    unread: new Set<string>(),
    partly: new Set<string>(),
  };

  failed(source: Source, message: string): void {
    this.troubled.add(source);
    this.#notes.add(`The search of ${source.template} failed: ${message.replace(/\.?$/, '.')}`);
  }

  notListed(name: string): void {
    this.#notes.add(`The names in ${name} could not be listed.`);
  }

  /** Without a source, it was the search of names. */
  outOfTime(source: Source | undefined): void {
    if (source) this.troubled.add(source);
    if (source) this.unfinished.add(source);
    if (source?.converts && this.slow.size === 0)
      this.#notes.add('Documents may need more time to convert, so ask again soon.');
    this.#late.add(source?.template ?? 'names');
  }

  /** A document with no converter, one that its converter could not read, or one with scanned pages. */
  document(kind: 'unconverted' | 'unread' | 'partly', uri: string): void {
    this.#documents[kind].add(uri);
  }

  /** Whether some source may have hits that were not found. */
  get isPartial(): boolean {
    return this.#notes.size + this.#late.size + this.slow.size > 0;
  }

  get isLate(): boolean {
    return this.#late.size > 0;
  }

  /** A few sentences, or nothing. */
  describe(): string {
    const { unconverted, unread, partly } = this.#documents;
    const late = [...this.#late].slice(0, MOST_NAMED).join(' and ');
    return [
      ...[...this.#notes].slice(0, MOST_NAMED),
      late && `The search of ${late} ran out of time. A prefix or glob makes it quicker.`,
      this.slow.size > 0 &&
        `Ask again soon for ${documents(this.slow)} still being converted (${such(this.slow)}).`,
      unconverted.size > 0 &&
        `${documents(unconverted)} could not be looked into: the server needs @mcp-resources/documents.`,
      unread.size > 0 && `${documents(unread)} could not be looked into (${such(unread)}).`,
      partly.size > 0 &&
        `Scanned pages of ${documents(partly)} were not searched (${such(partly)}).`,
    ]
      .flatMap((note) => (note ? clip(note, LONGEST_NOTE) : []))
      .join(' ');
  }
}

/** A few of them, as far as they fit in a note. */
function such(uris: Set<string>): string {
  const named = [...uris].sort().slice(0, MOST_NAMED);
  while (named.length > 1 && named.join(', ').length > LONGEST_NAMES) named.pop();
  return `${named.length < uris.size ? 'such as ' : ''}${named.join(', ')}`;
}

function documents({ size }: Set<string>): string {
  return size === 1 ? '1 document' : `${size} documents`;
}
