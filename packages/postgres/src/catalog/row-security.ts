import { qualifiedName, unquote, type Warnings } from '@mcp-resources/database';
import type { Actor } from '../database/identity.ts';
import { type Relation, withAllBehind } from './relations.ts';

export const SHARE = 'If every tenant may read all its rows, name it in shared.';

/** Whether an entry of `shared` means this relation. */
export function isSharedBy(entry: string, relation: Relation): boolean {
  const { name, schema } = relation;
  return [name, qualifiedName(relation), `${schema}.*`, '*.*'].includes(unquote(entry));
}

/** Keeps from a caller with a tenant whatever would show it the rows of others. */
export function confine(
  byId: ReadonlyMap<string, Relation>,
  actor: Actor,
  shared: readonly string[],
  warnings: Warnings,
): Relation[] {
  const isShared = (relation: Relation) => shared.some((entry) => isSharedBy(entry, relation));
  const whyUnsafe = (start: Relation): string | undefined => {
    if (actor.reach === 'granted' || isShared(start)) return undefined;
    if (actor.reach === 'shared') return 'the server has tenantOf, and the module has no as';
    const reached = new Set([start]);
    for (const relation of reached) {
      const flaw = flawOf(relation, actor);
      if (flaw)
        return relation === start ? `it ${flaw}` : `it reads ${relation.name}, which ${flaw}`;
      for (const { table } of relation.reads) {
        const read = byId.get(table);
        if (read && !isShared(read)) reached.add(read);
      }
    }
    return undefined;
  };

  const leftOut = new Map<string, string[]>();
  const relations = [...byId.values()].map((relation) => {
    if (!relation.isServed) return relation;
    const reason = whyUnsafe(relation);
    if (!reason) return { ...relation, whyEmpty: whyEmpty(withAllBehind(relation, byId), actor) };
    if (!leftOut.has(reason)) leftOut.set(reason, []);
    leftOut.get(reason)?.push(relation.name);
    return { ...relation, isServed: false };
  });
  for (const [reason, names] of leftOut) {
    warnings.addList(
      reason,
      names,
      (list) =>
        `Left out for callers with a tenant or settings: ${list.join(', ')}. Each would show every tenant's rows, since ${reason}. ${SHARE}`,
    );
  }
  return relations;
}

/** Why row-level security does not bind the role in this relation itself, and how to mend that. */
function flawOf({ kind, security, isInvoker, unknownRead, copiesFrom }: Relation, { role }: Actor) {
  if (copiesFrom) return `reads ${copiesFrom}, which can hold any table's values`;
  if (kind === 'view' && !isInvoker)
    return "reads with its owner's rights. Mend that with: alter view … set (security_invoker)";
  if (kind === 'view') return unknownRead && `${unknownRead}, which could read any table`;
  if (kind === 'materialised view' || kind === 'foreign table')
    return `is a ${kind}, where no policy holds`;
  if (security === 'off')
    return 'has no row-level security. Give it a policy, and run: alter table … enable row level security';
  if (security === 'bypassed')
    return `does not bind the role ${role}, which owns it, is a superuser or has BYPASSRLS. Have as give another role, or for an owner run: alter table … force row level security`;
  return undefined;
}

/** A tenant expects to see only its own rows, but others may take an empty page for an empty table. */
function whyEmpty([own, ...behind]: readonly Relation[], { reach }: Actor): string | undefined {
  // A parent's policies do not hold in its partition, nor a caller's behind an ordinary view.
  const read = own?.isInvoker ? behind : [own];
  if (read.some((relation) => relation?.security === 'closed'))
    return 'Row-level security shows this role no rows here, since no policy lets it read any.';
  if (reach !== 'bound' && read.some((relation) => relation?.security === 'binds'))
    return 'Row-level security decides which rows this role sees here, so there may be others.';
  return undefined;
}
