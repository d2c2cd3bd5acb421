import { DerivedRequest } from '../../../dispatch/derived-request.ts';
import type { McpRequest } from '../../../dispatch/request.ts';
import type { ToolParts } from '../parts.ts';
import type { Prefix } from '../prefix.ts';
import { characterStart } from '../text.ts';
import type { Query } from './query.ts';

/** One call of `search_resources`. */
export interface Search {
  readonly query: Query;
  readonly prefix: Prefix;
  /** Whether a URI or template fits the glob. */
  fitsGlob(address: string): boolean;
  readonly request: McpRequest;
  readonly parts: ToolParts;
}

/** A line of the result, and a cursor of its list or source from which it comes again. */
export interface Hit {
  readonly shown: string;
  readonly cursor: string | undefined;
}

/** The caller's request as a search's reads see it: they end with the search, and by no deadline of their own. */
export class SearchRequest extends DerivedRequest {
  readonly #signal: AbortSignal;

  constructor(parent: McpRequest, signal: AbortSignal) {
    super(parent);
    this.#signal = signal;
  }

  override get signal(): AbortSignal {
    return this.#signal;
  }

  override get isAborted(): boolean {
    return this.#signal.aborted;
  }

  override limitTime(): void {}
}

const LONGEST_TEXT = 200;
const BEFORE_MATCH = 60;

/** A hit as one line, with a long text trimmed around its match. */
export function showHit(
  address: string,
  line: number | undefined,
  text: string,
  query: Query,
): string {
  let shown = text.replace(/\r$/, '');
  if (shown.length > LONGEST_TEXT) {
    const [match = 0] = query.find(shown) ?? [];
    const start = characterStart(
      shown,
      Math.min(Math.max(match - BEFORE_MATCH, 0), shown.length - LONGEST_TEXT),
    );
    const end = characterStart(shown, start + LONGEST_TEXT);
    shown = `${start > 0 ? '…' : ''}${shown.slice(start, end)}${end < shown.length ? '…' : ''}`;
  }
  return `${address}${line === undefined ? '' : `:${line}`}: ${shown}`.replace(
    /[\r\n\u2028\u2029]/g,
    ' ',
  );
}
