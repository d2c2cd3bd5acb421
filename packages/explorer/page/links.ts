/** What the page shows. It is kept in the address's fragment, which no server or log gets. */
export type Place = Readonly<Record<string, string>>;

export const currentPlace = (): Place =>
  Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The link to a place, with the punctuation of URIs left readable. */
export const linkTo = (place: Place) =>
  `#${new URLSearchParams(place)}`.replace(/%(2C|2F|3A|3F|40)/g, decodeURIComponent);

/** Gives the place an entry in the history, without showing it anew. */
export function remember(place: Place): void {
  if (linkTo(place) !== location.hash) history.pushState(null, '', linkTo(place));
}

export function go(place: Place): void {
  remember(place);
  dispatchEvent(new HashChangeEvent('hashchange'));
}
