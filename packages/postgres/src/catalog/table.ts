import type { Origin } from './hiding.ts';
import type { Input } from './inputs.ts';

/** A table or view, as far as a list shows it. */
export interface Relation {
  readonly oid: string;
  /** Its name in URIs: without its schema if the search path finds it. */
  readonly name: string;
  readonly schema: string;
  readonly bareName: string;
  readonly kind: 'table' | 'partitioned table' | 'view' | 'materialised view' | 'foreign table';
  readonly comment: string | null;
  readonly estimatedRows: number | null;
  /** Whether it is a view, or inherits columns of another relation. */
  readonly hasOrigins: boolean;
  /** The names of the columns that may be seen. */
  readonly shown: readonly string[];
}

/** A relation with all its columns, hidden ones too. */
export interface RawRelation extends Omit<Relation, 'shown' | 'hasOrigins'> {
  readonly columns: readonly string[];
  /** Itself, all that it inherits from, and for a view the columns that it reads. */
  readonly lineage: readonly Origin[];
  /** What it is computed from. Only asked for where columns are hidden. */
  readonly inputs: readonly Input[];
  /** The entries of `tables` that choose it. */
  readonly chosenBy: readonly string[];
}

export interface Column {
  readonly name: string;
  /** As it was declared. */
  readonly type: string;
  readonly isNullable: boolean;
  readonly comment: string | null;
  /** The type under any domains, without a length that a cast would cut values to. */
  readonly baseType: string;
  /** The `typcategory` of the base type: `A` for arrays, `E` for enums, `S` for strings and so on. */
  readonly category: string;
  /** The `typname` under any domains and arrays. */
  readonly element: string;
  readonly enumValues: readonly string[] | null;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  /** The oid of the other table. */
  readonly other: string;
  readonly otherColumns: readonly string[];
}

/** All that a caller may know of a table. What is hidden from them never gets in here. */
export interface Table extends Relation {
  readonly columns: readonly Column[];
  /** The primary key. Empty if there is none, or a part of it is hidden. */
  readonly key: readonly Column[];
  readonly uniqueKeys: readonly (readonly string[])[];
  /** These two may still name what is hidden in the other table. */
  readonly references: readonly ForeignKey[];
  readonly referencedBy: readonly ForeignKey[];
}

export function qualifiedName({ schema, bareName }: Pick<Relation, 'schema' | 'bareName'>): string {
  return `${schema}.${bareName}`;
}

/** Whether a name in the options means this relation. */
export function isNamed(relation: RawRelation, name: string): boolean {
  return relation.name === name || qualifiedName(relation) === name;
}
