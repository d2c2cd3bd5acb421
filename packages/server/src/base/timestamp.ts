const ISO_8601 =
  /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:[.,]\d+)?)? ?(?:Z|([+-](?:[01]\d|2[0-3])):?([0-5]\d)?)?)?$/i;

/**
 * A date or a time in the one form that clients take, with seconds and an offset. Where the text
 * names no offset, that is UTC. Gives `undefined` for text that is no date.
 */
export function toTimestamp(value: unknown): string | undefined {
  const text = value instanceof Date ? value.toJSON() : value;
  if (typeof text !== 'string') return undefined;
  const [, date, minutes = '00:00', seconds = ':00', offsetHours, offsetMinutes = '00'] =
    ISO_8601.exec(text.trim()) ?? [];
  if (!date) return fromHttpDate(text);
  // `Date` would take the 30th of February for a day in March.
  if (!new Date(date).toJSON()?.startsWith(date)) return undefined;
  const offset = offsetHours ? `${offsetHours}:${offsetMinutes}` : 'Z';
  return `${date}T${minutes}${seconds.replace(',', '.')}${offset}`;
}

/** The form of a `Last-Modified` header. */
function fromHttpDate(text: string): string | undefined {
  const date = new Date(text);
  return date.toUTCString() === text ? toTimestamp(date) : undefined;
}
