import { UriTemplate } from '@mcp-resources/uri-template';
import { type Auth, permits } from '../../base/auth.ts';
import { orNothing } from '../../base/awaitable.ts';
import type { JsonObject } from '../../base/json.ts';
import * as is from '../../base/params.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { toCompletion } from '../completion/completer.ts';
import type { ResourceRegistry } from '../resources/registry.ts';
import { decodeEscapes } from '../resources/uri-key.ts';
import type { DelegateServices } from './delegates.ts';

/** A delegate's suggestions for a template, less those that lead to what an entry denies. */
export async function withoutDenied(
  answer: Answer,
  { ref, argument, context }: JsonObject,
  auth: Auth | undefined,
  { delegates, registry, access, limits }: DelegateServices,
): Promise<Answer> {
  if (!registry.guarded) return answer;
  const template = await orNothing(() => new UriTemplate<string>(Object(ref).uri));
  if (!template) return toCompletion({ values: [] });

  const given = new Map<string, string>(Object.entries(Object(context).arguments ?? {}));
  is.uri(template.variables.map(({ name }) => given.get(name)).join(''), 'uri', limits);
  const typed = template.variables.findIndex(({ name }) => name === Object(argument).name);
  const blank = template.variables.find(({ name, required }) => required && !given.get(name));
  const fill = (filler: string) => {
    const values = template.variables.map(({ name, required }) => [
      name,
      given.get(name) || (required ? filler : undefined),
    ]);
    return template.expand(Object.fromEntries(values));
  };
  // After a variable that is still blank, a value may belong to any URI that starts like this one.
  if (blank && template.variables.indexOf(blank) < typed) {
    const filler = crypto.randomUUID();
    const [start = ''] = fill(filler).split(filler);
    if (!(await allowsAllFrom(start, auth, registry))) return toCompletion({ values: [] });
  }
  const leadsToVisible = async (value: string) => {
    given.set(Object(argument).name, value);
    // Any text stands in for a blank, so that a rule on all that lies below a value is found.
    const uri = fill('0');
    const route = registry.route(uri);
    return route ? access.allows(route, auth) : delegates.mayServe('resources', uri);
  };

  const { completion, ...rest } = answer.result as JsonObject;
  const { values = [], hasMore } = Object(completion);
  const visible: string[] = [];
  for (const value of values) if (await leadsToVisible(String(value))) visible.push(value);
  // Its total would count what is hidden.
  return { ...answer, result: { ...rest, completion: { values: visible, hasMore } } };
}

/** Whether each entry that could serve a URI with this start allows the caller, whatever the rest is. */
async function allowsAllFrom(
  start: string,
  auth: Auth | undefined,
  registry: ResourceRegistry,
): Promise<boolean> {
  // A rule that reads the instance throws, and so denies.
  const unknown = (): never => {
    throw new Error('The instance is not known');
  };
  const params = new Proxy({}, { get: unknown, ownKeys: unknown });
  const instance = Object.defineProperty({ auth, params, uri: '' }, 'uri', { get: unknown });
  const fold = (text: string) => decodeEscapes(text).toLowerCase();
  const theirs = fold(start);
  for (const { key, visibleTo, isTemplate, isPrefix, allowInstance } of registry.entries) {
    const ours = fold(key.replace(/\{.*/s, ''));
    if (!visibleTo || !(ours.startsWith(theirs) || theirs.startsWith(ours))) continue;
    const rule = isTemplate || isPrefix ? allowInstance : undefined;
    if (!(await visibleTo(auth)) || !(await permits(rule, instance, () => {}))) return false;
  }
  return true;
}
