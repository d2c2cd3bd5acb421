import type { FuncCall, Node, SQLValueFunction, WindowDef } from 'libpg-query';
import { identifier } from '../names.ts';
import { notListed, notOffered } from './refusals.ts';
import type { Scope } from './scope.ts';

/** The bits of a window's `frameOptions`, each with its words. */
type FrameBits = readonly (readonly [bit: number, words: string])[];
const HAS_FRAME = 0x1;
const UNITS: FrameBits = [
  [0x2, 'range'],
  [0x4, 'rows'],
  [0x8, 'groups'],
];
/** Those of a frame's start. The bit for its end is the next one. */
const EDGES: FrameBits = [
  [0x20, 'unbounded preceding'],
  [0x80, 'unbounded following'],
  [0x200, 'current row'],
  [0x800, 'preceding'],
  [0x2000, 'following'],
];
const EXCLUSIONS: FrameBits = [
  [0x8000, ' exclude current row'],
  [0x10000, ' exclude group'],
  [0x20000, ' exclude ties'],
];

/** Writes a call of the listed function `name`. `prefix` is its schema, with a dot. */
export function call(name: string, node: FuncCall, scope: Scope, prefix = ''): string {
  const { functions } = scope.statement.grammar;
  if (!functions.has(name)) throw notListed('function', name, functions);
  scope.statement.uses.functions.add(name);

  const { agg_order, agg_within_group, agg_filter, over } = node;
  const args = node.agg_star ? '*' : scope.expressions(node.args);
  const order = agg_order ? orderBy(agg_order, scope) : '';
  const inside = `${node.agg_distinct ? 'distinct ' : ''}${args}`;
  return [
    `${prefix}${identifier(name)}`,
    agg_within_group ? `(${inside}) within group (${order})` : `(${inside}${order})`,
    agg_filter ? ` filter (where ${scope.expression(agg_filter)})` : '',
    over ? ` over ${over.name ? identifier(over.name) : windowDefinition(over, scope)}` : '',
  ].join('');
}

/** `current_date` and those of its like that are `offered`. */
export function clock({ op, typmod = -1 }: SQLValueFunction, offered: RegExp): string {
  const name = `${op}`.replace(/^SVFOP_|_N$/g, '').toLowerCase();
  const sql = typmod < 0 ? name : `${name}(${typmod})`;
  if (!offered.test(sql)) throw notOffered(sql, 'Put a name that is a keyword in double quotes.');
  return sql;
}

export function sortKeys(nodes: readonly Node[], write: (key: Node) => string): string {
  const keys = nodes.map((item) => {
    if (!('SortBy' in item) || !item.SortBy.node) throw notOffered('That order');
    const { node, sortby_dir, sortby_nulls } = item.SortBy;
    const direction = sortby_dir === 'SORTBY_DESC' ? ' desc' : '';
    const nulls = sortby_nulls === 'SORTBY_NULLS_FIRST' ? ' nulls first' : ' nulls last';
    return `${write(node)}${direction}${sortby_nulls === 'SORTBY_NULLS_DEFAULT' ? '' : nulls}`;
  });
  return keys.join(', ');
}

function orderBy(nodes: readonly Node[], scope: Scope): string {
  return ` order by ${sortKeys(nodes, (key) => scope.expression(key))}`;
}

export function windowDefinition(node: WindowDef, scope: Scope): string {
  const { refname, partitionClause, orderClause, frameOptions = 0 } = node;
  const wordsOf = (bits: FrameBits, shift = 0) =>
    bits.find(([bit]) => frameOptions & (bit << shift))?.[1] ?? '';
  const edge = (offset: Node | undefined, shift: number) =>
    `${offset ? `${scope.expression(offset)} ` : ''}${wordsOf(EDGES, shift)}`;
  const parts = [
    refname && identifier(refname),
    partitionClause && `partition by ${scope.expressions(partitionClause)}`,
    orderClause && orderBy(orderClause, scope),
    frameOptions & HAS_FRAME &&
      `${wordsOf(UNITS)} between ${edge(node.startOffset, 0)} and ${edge(node.endOffset, 1)}${wordsOf(EXCLUSIONS)}`,
  ];
  return `(${parts.filter(Boolean).join(' ')})`;
}
