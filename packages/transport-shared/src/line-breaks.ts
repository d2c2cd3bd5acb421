const LINE_BREAKS = /[\u0085\u2028\u2029]/g;

/** JSON allows these raw in a string, but Python's `splitlines` and Node 24's `readline` end a line there. */
export function escapeLineBreaks(json: string): string {
  // These searches cost a fraction of the pattern's, and nearly always find nothing.
  if (!json.includes('\u0085') && !json.includes('\u2028') && !json.includes('\u2029')) return json;
  return json.replace(
    LINE_BREAKS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
