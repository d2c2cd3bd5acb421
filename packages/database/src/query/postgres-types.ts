import type { TypeName } from 'libpg-query';
import { identifier } from '../names.ts';
import { TYPES } from './postgres-lists.ts';
import { notListed, notOffered } from './refusals.ts';
import type { Scope } from './scope.ts';
import { builtInName, integerOf } from './tree.ts';

/** Writes a listed type. No other can be named, since a cast to a domain runs its checks. */
export function typeName({ names, typmods, arrayBounds }: TypeName, scope: Scope): string {
  const name = builtInName(names);
  if (!TYPES.has(name)) throw notListed('type', name, TYPES);
  scope.statement.uses.types.add(name);
  const sizes = typmods?.map(integerOf);
  if (sizes?.includes(undefined)) throw notOffered('A size that is no integer');
  return `pg_catalog.${identifier(name)}${sizes ? `(${sizes})` : ''}${arrayBounds ? '[]' : ''}`;
}
