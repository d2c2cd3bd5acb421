import type { Node, ResTarget } from 'libpg-query';
import type { Text } from './parse.ts';
import type { Scope } from './scope.ts';

type KindOf<Union> = Union extends unknown ? keyof Union : never;

/** The parser wraps a node in an object whose one key is its kind. */
export type Kind = KindOf<Node>;
export type NodeOf<K extends Kind> = Extract<Node, Record<K, unknown>>[K];

/** For each kind of expression that is offered, what writes it. Any other kind is refused. */
export type Writers = { readonly [K in Kind]?: (node: NodeOf<K>, scope: Scope) => string };

/** What one database's SQL offers, and how it is written. */
export interface Grammar {
  readonly name: 'PostgreSQL' | 'SQLite';
  readonly writers: Writers;
  readonly functions: ReadonlySet<string>;
  /** The functions that may stand in `from`, with their columns. A lone value is called `''`. */
  readonly tableFunctions: ReadonlyMap<string, readonly string[]>;
  readonly operators: ReadonlySet<string>;
  readonly collations: ReadonlySet<string>;
  /** Stands after `limit` for no limit. */
  readonly noLimit: string;
  /** Two names mean the same if their keys are equal. */
  key(name: string): string;
  /** The name of a result column that is not a bare column. */
  resultName(target: ResTarget, text: Text): string;
  /** Mends what the parser would refuse in this dialect's text. */
  prepare?(text: Text): string;
}

/** The entries of a list that is written as words. */
export function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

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
