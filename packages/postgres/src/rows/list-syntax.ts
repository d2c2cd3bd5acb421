const ITEM = /\s*(?:"((?:[^"\\]|\\.)*)"([^,]*)|([^,]*))(,|$)/gsy;

/** The items of `a,"b,c",d`. In double quotes a comma is text, and a backslash escapes. */
export function splitList(list: string): string[] {
  const items: string[] = [];
  for (const [, quoted, suffix = '', bare = '', comma] of list.matchAll(ITEM)) {
    items.push(
      quoted === undefined ? bare.trim() : quoted.replace(/\\(.)/gs, '$1') + suffix.trim(),
    );
    if (!comma) break;
  }
  return items;
}

/** The reverse, for one item. */
export function quoteItem(item: string): string {
  return /^["\s]|,|\s$/.test(item) ? `"${item.replace(/["\\]/g, '\\$&')}"` : item;
}
