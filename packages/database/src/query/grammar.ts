import type { ResTarget } from 'libpg-query';
import type { Text } from './text.ts';

/** The names that one database's SQL offers, and how it reads them. */
export interface Grammar {
  readonly name: 'PostgreSQL' | 'SQLite';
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
