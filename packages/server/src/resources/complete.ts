import { attempt } from '../awaitable.ts';
import { suggest, type Typing } from '../completion.ts';
import { invalidParams } from '../errors.ts';
import type { Call } from '../requests/call.ts';
import type { ResourceEntry, Values } from './entry.ts';
import { own, validate } from './validate.ts';

/** The suggestions for a template's variable that lead only to what the caller may see. */
export async function completeVariable(
  template: string,
  typing: Typing,
  call: Call,
): Promise<string[]> {
  const { resources } = call.core;
  const entry = resources.get(template);
  if (!entry || (await entry.visibleTo?.(call.auth)) === false) {
    throw invalidParams(`Unknown resource template: ${template}`);
  }
  const values = await suggest(entry.definition.complete, typing, call);
  if (!resources.guarded) return values;

  const visible: string[] = [];
  for (const value of values) {
    if (await leadsToVisible(entry, { ...typing.params, [typing.name]: value }, call))
      visible.push(value);
  }
  return visible;
}

async function leadsToVisible(entry: ResourceEntry, typed: Values, call: Call): Promise<boolean> {
  const { resources, access } = call.core;
  const matched: Values = {};
  for (const { name, explode, required } of entry.template.variables) {
    const value = own(typed, name);
    // Clients send the fields of a form that are still blank as empty strings.
    if (value !== undefined && (value !== '' || !required))
      matched[name] = explode ? [value] : value;
  }

  const uri = await attempt<string | undefined>(
    () => entry.uriFor(matched),
    () => undefined,
  );
  const isWhole = entry.template.variables.every(
    ({ name, required }) => !required || own(matched, name),
  );
  if (uri !== undefined && isWhole) {
    const owner = resources.route(uri);
    if (owner && owner.entry !== entry && !(await access.allows(owner, call.auth))) return false;
  }
  if (!entry.definition.allowInstance) return true;

  // The rule judges the variables that are known so far.
  const route = { entry, uri: uri ?? entry.key, matched };
  const schemas = entry.schemas.filter(([name]) => isWhole || Object.hasOwn(matched, name));
  const params = await attempt<Values | undefined>(
    () => validate(route, schemas),
    () => undefined,
  );
  return params !== undefined && access.allowsInstance(route, params, call.auth);
}
