import { UriTemplate } from '@mcp-resources/uri-template';
import type { Auth } from '../../base/auth.ts';
import { orNothing } from '../../base/awaitable.ts';
import type { JsonObject } from '../../base/json.ts';
import * as is from '../../base/params.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { toCompletion } from '../completion/completer.ts';
import type { DelegationParts } from './list.ts';

/** A delegate's suggestions for a template, less those that lead to what an entry denies. */
export async function withoutDenied(
  answer: Answer,
  { ref, argument, context }: JsonObject,
  auth: Auth | undefined,
  { delegates, resources: { registry, access, limits } }: DelegationParts,
): Promise<Answer> {
  if (!registry.guarded) return answer;
  const template = await orNothing(() => new UriTemplate<string>(Object(ref).uri));
  if (!template) return toCompletion({ values: [] });

  const given = new Map<string, string>(Object.entries(Object(context).arguments ?? {}));
  is.uri(template.variables.map(({ name }) => given.get(name)).join(''), 'uri', limits);
  const leadsToVisible = async (value: string) => {
    given.set(Object(argument).name, value);
    // Any text stands in for a blank, so that a rule on all that lies below a value is found.
    const values = template.variables.map(({ name, required }) => [
      name,
      given.get(name) || (required ? '0' : undefined),
    ]);
    const uri = template.expand(Object.fromEntries(values));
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
