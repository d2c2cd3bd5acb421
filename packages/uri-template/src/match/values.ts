import { contentOf, type Encoder, expandSlot } from '../expand.ts';
import type { Slot } from '../parse.ts';
import { decodeReserved, encodeComponent } from '../percent-encoding.ts';
import type { Param } from '../types.ts';
import type { Uses } from '../variables.ts';
import type { Capture } from './best-reading.ts';

/** A value, or else the position from which its variable must read no more for there to be one. */
type Outcome = Param | number;

/** The one value that all the uses of a variable agree on, or `undefined` if none has read any. */
export function agreedValue(uses: Uses, captures: Capture[], exact: boolean): Outcome | undefined {
  const values = uses.map((slot) => {
    const own = captures.filter(({ owner }) => owner === slot);
    return own[0] && read(slot, own, exact);
  });
  if (!uses[1] || values.every((value) => value === undefined)) return values[0];
  if (values.some((value) => value === undefined || typeof value === 'number')) return 0;

  const asRead: Encoder = (text, slot) => (slot.explode ? encodeComponent(text) : text);
  const written = (slot: Slot, value: unknown): string | false => {
    const content = contentOf(slot, { [slot.name]: value as Param }) ?? '';
    const fits = typeof content === 'string' || slot.maxLength === Infinity;
    return fits && expandSlot(slot, content, exact ? undefined : asRead);
  };
  // Under `match` an exploded variable is a list. For `expand`, a list of one may have been a string.
  const lists = values.filter((value) => typeof value === 'object');
  const strings = values.map((value) => (Array.isArray(value) ? value[0] : value));
  const agreed = (lists[0] && !exact ? lists : [...lists, ...strings]).find((value) =>
    uses.every((slot, index) => written(slot, value) === written(slot, values[index])),
  );
  return agreed ?? 0;
}

function read(slot: Slot, captures: Capture[], exact: boolean): Outcome {
  const { name, explode, named, reserved } = slot;
  const decode: (text: string) => string = exact && reserved ? decodeReserved : decodeURIComponent;

  if (captures.some(({ key }) => key)) {
    const map = new Map<string, string>();
    for (const { key, text } of captures) {
      const decodedKey = decode(key?.text ?? name);
      if (map.has(decodedKey)) return key?.start ?? 0;
      map.set(decodedKey, decode(text));
    }
    // An object puts keys like `2` first and in numeric order, which only a `Map` avoids.
    const record = Object.fromEntries(map);
    const isReordered = JSON.stringify(Object.entries(record)) !== JSON.stringify([...map]);
    return exact && isReordered ? (map as never) : record;
  }

  const texts = captures.map(({ text }) => text);
  const text = texts[0] as string;
  if (explode) return (named ? texts : text.split(slot.separator)).map(decode);
  return exact && !reserved && text.includes(',') ? text.split(',').map(decode) : decode(text);
}
