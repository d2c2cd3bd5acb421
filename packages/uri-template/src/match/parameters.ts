import { type Expression, type Part, type Slot, slotsOf } from '../parse.ts';

/** A query parameter that a template spells out, like `k=v` or `q={text}`. It is required. */
export type Field = Part[];

/** Parameters that may come in any order. */
export interface Group {
  readonly lead: string;
  readonly separator: string;
  readonly expressions: Expression[];
  readonly fields: Field[];
}

export type Piece = Part | Group;

/** Cuts literal text before each `?`, `&` and `#`. */
export function splitAtDelimiters(parts: readonly Part[]): Part[] {
  return parts.flatMap<Part>((part) => (typeof part === 'string' ? part.split(/(?=[?&#])/) : part));
}

/** The character that a part starts with, if it starts with a fixed one. */
export function leadOf(part: Part): string {
  return typeof part === 'string' ? part.charAt(0) : part.operator.lead;
}

/** Gathers neighbouring parameters into groups, whether expressions or literal text declare them. */
export function groupParameters(parts: readonly Part[]): Piece[] {
  const pieces: Piece[] = [];
  let section = '';
  let group: Group | undefined;
  let field: Field | undefined;

  const join = (lead: string, separator: string): Group => {
    if (group?.separator !== separator) {
      group = { lead, separator, expressions: [], fields: [] };
      pieces.push(group);
    }
    return group;
  };

  for (const part of splitAtDelimiters(parts)) {
    const lead = leadOf(part);
    const isLiteral = typeof part === 'string';
    const startsParameter = isLiteral
      ? (lead === '?' && !section) || (lead === '&' && section === '?')
      : part.operator.query;
    if (lead === '#' || (lead === '?' && !section)) section = lead;
    if (startsParameter || lead === '#') field = undefined;

    if (field) {
      field.push(part);
    } else if (!isLiteral && part.operator.named) {
      join(lead, part.operator.separator).expressions.push(part);
    } else if (isLiteral && startsParameter && part.length > 1) {
      field = [part.slice(1)];
      join(lead, '&').fields.push(field);
    } else {
      group = undefined;
      pieces.push(part);
    }
  }
  return pieces;
}

export function isGroup(piece: Piece): piece is Group {
  return typeof piece !== 'string' && 'fields' in piece;
}

/** The slot that takes undeclared query parameters: the last of the query, if it is exploded. */
export function collectorOf(parts: readonly Part[]): Slot | undefined {
  const last = slotsOf(parts).findLast(({ operator }) => operator.query);
  return last?.explode ? last : undefined;
}

/** The name of a parameter, given its text. */
export function nameOf(parameter: string): string {
  return parameter.split('=', 1)[0] as string;
}
