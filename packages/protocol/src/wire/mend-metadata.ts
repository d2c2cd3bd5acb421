import { isObject, type JsonObject, stringify } from './json.ts';

/** Hears of something that had no valid form. */
export type Complain = (problem: string) => void;

/** Gives a field's valid form, or `undefined` where it has none. */
type Field = (value: unknown, complain: Complain) => unknown;

const keptIf =
  (test: (value: unknown) => boolean): Field =>
  (value) =>
    test(value) ? value : undefined;

const text = keptIf((value) => typeof value === 'string');
const flag = keptIf((value) => typeof value === 'boolean');

/** An array, for which one word or several may stand, as in HTML's `sizes="48x48 96x96"`. */
const words =
  (test: (word: unknown) => boolean): Field =>
  (value) => {
    const list = typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value;
    return Array.isArray(list) && list.every(test) ? list : undefined;
  };

const object = (fields: Record<string, Field>) => {
  const entries = Object.entries(fields);
  return (value: unknown, complain: Complain): JsonObject | undefined => {
    if (!isObject(value)) return undefined;
    let mended = value;
    for (const [name, mend] of entries) {
      const given = value[name];
      if (given === undefined) continue;
      const valid = given === null ? undefined : mend(given, complain);
      if (valid === undefined && given !== null)
        complain(`clients refuse ${stringify(given)} as ${name}, so it was left out`);
      if (valid !== given) mended = { ...mended, [name]: valid };
    }
    return mended;
  };
};

const icon = object({
  mimeType: text,
  sizes: words((size) => typeof size === 'string'),
  theme: keptIf((theme) => theme === 'light' || theme === 'dark'),
});

const described = object({
  title: text,
  description: text,
  mimeType: text,
  size: (size) => (/^\d{1,15}$/.test(String(size)) ? Number(size) : undefined),
  _meta: keptIf(isObject),
  icons: (icons, complain) =>
    Array.isArray(icons) && icons.every((each) => typeof each?.src === 'string')
      ? icons.map((each) => icon(each, complain))
      : undefined,
  annotations: object({
    audience: words((role) => role === 'user' || role === 'assistant'),
    priority: keptIf((priority) => typeof priority === 'number' && priority >= 0 && priority <= 1),
    lastModified: toTimestamp,
    // A tool's.
    title: text,
    readOnlyHint: flag,
    destructiveHint: flag,
    idempotentHint: flag,
    openWorldHint: flag,
  }),
});

/** Anything that the protocol describes, with each optional field in a valid form or left out. */
export function mendMetadata<Item extends object>(item: Item, complain: Complain): Item {
  return described(item, complain) as Item;
}

const ISO_8601 =
  /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:[.,]\d+)?)? ?(?:Z|([+-](?:[01]\d|2[0-3])):?([0-5]\d)?)?)?$/i;

/**
 * A date or a time in the one form that clients take, with seconds and an offset. Where the text
 * names no offset, that is UTC. Gives `undefined` for text that is no date.
 */
function toTimestamp(value: unknown): string | undefined {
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
