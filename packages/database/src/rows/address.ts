import { invalid, notFound } from '../errors.ts';

export interface Parameter {
  readonly name: string;
  readonly value: string;
  /** As it stands in the URI. */
  readonly raw: string;
}

/** The URI of a page of rows. */
interface Address {
  readonly table: string;
  readonly parameters: readonly Parameter[];
}

const PAGE = /^[^/]*\/\/[^/]*\/([^/?#]+)\/rows\/?(?:\?([^#]*))?$/s;

/** A template cannot do this, since it takes each parameter once, and a range needs a column twice. */
export function parseAddress(uri: string, root: string): Address {
  const [, table, query = ''] = PAGE.exec(uri) ?? [];
  if (table === undefined) {
    throw notFound(
      `Resource not found: ${uri}. A table's columns are at ${root}/{table}, its rows at ${root}/{table}/rows?column=value, and one row at ${root}/{table}/rows/{key}?select=a,b. In a name or value, write / as %2F, % as %25 and # as %23.`,
    );
  }
  const parameters = query.split('&').filter(Boolean);
  return { table: decode(table), parameters: parameters.map(toParameter) };
}

function toParameter(raw: string): Parameter {
  const [name = '', ...value] = raw.split('=');
  return { name: decode(name), value: decode(value.join('=')), raw };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid(`"${text}" has a bad escape. Write % as %25. In ilike, * matches any text.`);
  }
}
