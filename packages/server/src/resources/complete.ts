import { type Awaitable, attempt } from '../awaitable.ts';
import { suggest, type Typing } from '../completion.ts';
import { invalidParams } from '../errors.ts';
import type { Limits } from '../options.ts';
import type { Call } from '../requests/call.ts';
import * as is from '../requests/params.ts';
import type { ResourceEntry, Values } from './entry.ts';
import { isUnsafe, own, validate } from './validate.ts';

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
  const params = ownValues(entry, typing, call.core.limits);
  // A final "." may yet become ".env", so only the segments before the last are judged.
  const entered = [...Object.values(params), `${typing.value}…`];
  if (!entry.definition.allowDotSegments && entered.some(isUnsafe)) return [];

  const values = await suggest(entry.definition.complete, { ...typing, params }, call);
  if (!resources.guarded) return values;
  const visible: string[] = [];
  for (const value of values) {
    if (await leadsToVisible(entry, { ...params, [typing.name]: value }, call)) visible.push(value);
  }
  return visible;
}

/** The filled-in values of the template's own variables. They are parts of a URI, and no longer than one. */
function ownValues(
  { template }: ResourceEntry,
  { value, params }: Typing,
  limits: Limits,
): Typing['params'] {
  const names = template.variables
    .map(({ name }) => name)
    .filter((name) => Object.hasOwn(params, name));
  is.uri([value, ...names.map((name) => params[name])].join(''), 'uri', limits);
  return Object.fromEntries(names.map((name) => [name, params[name] as string]));
}

async function leadsToVisible(
  entry: ResourceEntry,
  typed: Values,
  { core, auth }: Call,
): Promise<boolean> {
  const { variables } = entry.template;
  const matched: Values = {};
  for (const { name, explode } of variables) {
    const value = own(typed, name);
    // Clients send the fields of a form that are still blank as empty strings.
    if (value) matched[name] = explode ? [value] : value;
  }

  const isWhole = variables.every(
    ({ name, required }) => !required || Object.hasOwn(matched, name),
  );
  const uri = await orNothing(() => entry.uriFor(matched));
  if (isWhole && uri !== undefined) return core.access.allowsMention(entry, uri, auth);
  if (!entry.allowInstance) return true;

  // The rule judges the variables that are known so far.
  const route = { entry, uri: uri ?? entry.key, matched };
  const schemas = entry.schemas.filter(([name]) => Object.hasOwn(matched, name));
  const params = await orNothing(() => validate(route, schemas));
  return params !== undefined && core.access.allowsInstance(route, params, auth);
}

function orNothing<T>(action: () => Awaitable<T>): Awaitable<T | undefined> {
  return attempt<T | undefined>(action, () => undefined);
}
