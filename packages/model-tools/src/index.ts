/** The most characters of text in one result, unless the server says otherwise. */
export const DEFAULT_MAX_CHARS = 30_000;
