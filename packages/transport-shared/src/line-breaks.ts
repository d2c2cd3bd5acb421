const LINE_BREAKS = /[\u0085\u2028\u2029]/g;

/** JSON allows these raw in a string, but Python's `splitlines` and Node 24's `readline` end a line there. */
export function escapeLineBreaks(json: string): string {
  return json.replace(
    LINE_BREAKS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
