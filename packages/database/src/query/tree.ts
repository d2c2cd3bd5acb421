import type { JoinExpr, Node } from 'libpg-query';

type KindOf<Union> = Union extends unknown ? keyof Union : never;

/** The parser wraps a node in an object whose one key is its kind. */
export type Kind = KindOf<Node>;
export type NodeOf<K extends Kind> = Extract<Node, Record<K, unknown>>[K];

/** The parts of a dotted name. A star is `undefined`. */
export function nameParts(nodes: readonly Node[] = []): (string | undefined)[] {
  return nodes.map((node) => ('String' in node ? (node.String.sval ?? '') : undefined));
}

/** The name of a function, type or operator. One in another schema keeps it, and so is in no list. */
export function builtInName(nodes: readonly Node[] | undefined): string {
  const parts = nameParts(nodes);
  return (parts.length === 2 && parts[0] === 'pg_catalog' ? parts.slice(1) : parts).join('.');
}

export function items(node: Node | undefined): Node[] {
  return node && 'List' in node ? (node.List.items ?? []) : [];
}

/** The value of an integer constant. The parser leaves out a zero. */
export function integerOf(node: Node | undefined): number | undefined {
  const integer = node && 'A_Const' in node ? node.A_Const.ival : undefined;
  return integer && (integer.ival ?? 0);
}

export function joinOf(node: Node | undefined): JoinExpr | undefined {
  return node && 'JoinExpr' in node ? node.JoinExpr : undefined;
}
