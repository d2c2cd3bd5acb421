const itemWith = (suffix: string) =>
  new RegExp(String.raw`\s*(?:"((?:[^"\\]|\\.)*)"(${suffix})\s*|([^,]*))(,|$)`, 'gsy');

/** As in PostgREST, quotes that do not enclose the whole item are a part of it. */
const ITEM = itemWith('');
/** In an order, a direction may follow the quotes. */
export const ORDER_ITEM = itemWith('[.\\w]*');

/** The items of `a,"b,c",d`. In double quotes a comma is text, and a backslash escapes. */
export function splitList(list: string, item = ITEM): string[] {
  const items: string[] = [];
  for (const [, quoted, suffix = '', bare = '', comma] of list.matchAll(item)) {
    items.push(quoted === undefined ? bare.trim() : quoted.replace(/\\(.)/gs, '$1') + suffix);
    if (!comma) break;
  }
  return items;
}

/** The reverse, for one item. */
export function quoteItem(item: string): string {
  return /^["\s]|,|\s$/.test(item) ? `"${item.replace(/["\\]/g, '\\$&')}"` : item;
}
