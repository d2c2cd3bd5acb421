/** What the page shows. It is kept in the address's fragment, which no server or log gets. */
export type Place = Readonly<Record<string, string>>;

/** `uri` comes last and as it is, so that any URI can be pasted there, with its `&` and its escapes. */
export function currentPlace(): Place {
  const [fields, uri] = location.hash.slice(1).split(/(?:^|&)uri=(.*)/s);
  return { ...Object.fromEntries(new URLSearchParams(fields)), ...(uri !== undefined && { uri }) };
}

/** The link to a place, with the punctuation of URIs left readable. */
export function linkTo({ uri, ...others }: Place): string {
  const fields = `${new URLSearchParams(others)}`.replace(/%(2C|2F|3A|3F|40)/g, decodeURIComponent);
  const last = uri === undefined ? '' : `uri=${inAddress(uri)}`;
  return `#${[fields, last].filter(Boolean).join('&')}`;
}

/** A browser escapes spaces and accents in its address. The server takes both spellings. */
export const inAddress = (uri: string) =>
  /^[\w:/.%~-]*$/.test(uri) ? uri : new URL(`#${uri}`, location.href).hash.slice(1);

/** Gives the place an entry in the history, without showing it anew. */
export function remember(place: Place): void {
  if (linkTo(place) !== location.hash) history.pushState(null, '', linkTo(place));
}

export function go(place: Place): void {
  remember(place);
  dispatchEvent(new HashChangeEvent('hashchange'));
}
