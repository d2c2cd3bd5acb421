export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Many clients write an absent field as `null`. Removes those, so that no handler has to know. */
export function dropNulls(value: unknown): void {
  if (!isObject(value)) return;
  for (const name of Object.keys(value)) if (value[name] === null) delete value[name];
}

/** Whether arrays and objects are nested more than `levels` deep. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}

/** `JSON.stringify`, except that it always gives text and writes a `bigint` with all its digits. */
export function stringify(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    // A replacer slows every value down, so only values that need one pay for it.
    const mark = crypto.randomUUID();
    return JSON.stringify(value, (_key, item) =>
      typeof item === 'bigint' ? `${mark}${item}` : item,
    ).replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** JSON text for a client. Half of a character becomes U+FFFD, since strict parsers refuse it. */
export function toWire(value: unknown): string {
  const json = stringify(value);
  // `JSON.stringify` escapes only those surrogates that stand alone.
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found.length > 2 ? '\ufffd' : found));
}
