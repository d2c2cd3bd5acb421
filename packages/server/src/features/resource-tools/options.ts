import { checkCount, checkNames } from '../../base/check-options.ts';

/** How the tools for a model answer. */
export interface ResourceToolsOptions {
  /** The most characters of text in one result, 1000 or more. Default: 30,000. */
  readonly maxChars?: number;
  /** Whether there is `search_resources`. Default: `true`. */
  readonly search?: boolean;
}

export const DEFAULT_MAX_CHARS = 30_000;
/** Less would leave no room beside the words that say how to go on. */
const LEAST_MAX_CHARS = 1000;

/** The option `resourceTools`, checked. Unless it is an object, reads are whole and there is no search. */
export function settleTools(option: unknown): Required<ResourceToolsOptions> {
  if (typeof option !== 'object' || option === null) {
    return { maxChars: Number.POSITIVE_INFINITY, search: false };
  }
  checkNames('resourceTools.', option, ['maxChars', 'search']);
  const { maxChars = DEFAULT_MAX_CHARS, search = true }: ResourceToolsOptions = option;
  checkCount('resourceTools.maxChars', maxChars, LEAST_MAX_CHARS);
  if (typeof search !== 'boolean')
    throw new TypeError('resourceTools.search must be true or false');
  return { maxChars, search };
}
