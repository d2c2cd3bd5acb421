import { isSlot, leadOf, type Part, type Slot } from '../parse.ts';

/** A query parameter that a template spells out, like `k=v` or `q={text}`. It is required. */
export type Field = [name: string, ...rest: Part[]];

/** Parameters that may come in any order. */
export interface Group {
  readonly lead: string;
  readonly separator: string;
  readonly members: (Slot | Field)[];
}

export type Piece = Part | Group;

/** Gathers neighbouring parameters into groups, whether slots or literal text declare them. */
export function groupParameters(parts: readonly Part[]): Piece[] {
  const pieces: Piece[] = [];
  let section = '';
  let group: Group | undefined;
  let field: Field | undefined;

  for (const part of parts) {
    const lead = leadOf(part);
    const opensQuery = lead === '?' && !section;
    const inQuery = isSlot(part) ? part.separator === '&' : opensQuery || section + lead === '?&';
    if (lead === '#' || opensQuery) section = lead;
    if (lead === '#' || inQuery) field = undefined;

    if (field) {
      field.push(part);
    } else if (isSlot(part) ? part.named : inQuery && part[1]) {
      const separator = inQuery ? '&' : ';';
      if (opensQuery || group?.separator !== separator) {
        group = { lead, separator, members: [] };
        pieces.push(group);
      }
      if (!isSlot(part)) field = [part.slice(1)];
      group.members.push(field ?? (part as Slot));
    } else {
      group = undefined;
      pieces.push(part);
    }
  }
  return pieces;
}

/** The slot that takes undeclared query parameters: the last of the query, if it is exploded. */
export function collectorOf(parts: readonly Part[]): Slot | undefined {
  const last = parts.filter(isSlot).findLast((slot) => slot.separator === '&');
  return last?.explode ? last : undefined;
}

/** The name of a parameter, given its text. */
export function nameOf(parameter: string): string {
  return parameter.split('=')[0] as string;
}

/** Sorts the query parameters of a URI by a key. Those that have the same key keep their order. */
export function sortQuery(uri: string, keyOf: (parameter: string) => string | number): string {
  if (!uri.includes('&')) return uri;
  return uri.replace(/^([^?#]*\?)([^#]*)/, (_, path: string, query: string) => {
    const parameters = query.split('&').map((text) => ({ key: keyOf(text), text }));
    parameters.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
    return path + parameters.map(({ text }) => text).join('&');
  });
}
