import type { TemplateValues } from '@mcp-resources/uri-template';
import type { Auth } from '../../base/auth.ts';
import { orNothing } from '../../base/awaitable.ts';
import { invalidParams } from '../../base/errors.ts';
import type { Limits } from '../../base/options.ts';
import { withOutcome } from '../../base/outcome.ts';
import * as is from '../../base/params.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/owner.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { suggest, type Typing, toCompletion } from '../completion/completer.ts';
import type { Access } from './access.ts';
import type { ResourceEntry, Values } from './entry.ts';
import type { ResourceRegistry } from './registry.ts';
import { isUnsafe, own, validate } from './validate.ts';

export interface CompleteParts {
  readonly registry: ResourceRegistry;
  readonly access: Access;
  readonly limits: Limits;
}

/** The suggestions for a template's variable that lead only to what the caller may see. */
export async function completeVariable(
  template: string,
  typing: Typing,
  request: McpRequest,
  { registry, access, limits }: CompleteParts,
): Promise<Answer> {
  const { auth } = request;
  const entry = registry.get(template);
  if (!entry || (await entry.visibleTo?.(auth)) === false) {
    throw withOutcome(
      entry ? 'denied' : 'not-found',
      invalidParams(`Unknown resource template: ${template}`),
    );
  }
  request.limitTime(entry.timeoutMs);
  const params = ownValues(entry, typing, limits);
  const allows = (values: Values) => leadsToVisible(entry, { ...params, ...values }, auth, access);

  return asOwner(
    entry,
    { method: 'completion/complete', params: typing.asked, template },
    request,
    async () => {
      // A final "." may yet become ".env", so only the segments before the last are judged.
      const entered = [...Object.values(params), `${typing.value}…`];
      if (!entry.definition.allowDotSegments && entered.some(isUnsafe))
        return toCompletion({ values: [] });

      const found = await suggest(
        entry.completers,
        { ...typing, params },
        request,
        registry.guarded ? allows : undefined,
      );
      if (!registry.guarded) return toCompletion(found);
      const visible: string[] = [];
      for (const value of found.values)
        if (await allows({ [typing.name]: value })) visible.push(value);
      return toCompletion({ values: visible, hasMore: found.hasMore });
    },
  );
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
  auth: Auth | undefined,
  access: Access,
): Promise<boolean> {
  const { variables } = entry.template;
  const matched: Values = {};
  for (const { name, explode } of variables) {
    const value = own(typed, name);
    // Clients send the fields of a form that are still blank as empty strings.
    if (value) matched[name] = explode ? [value] : value;
  }

  const unfilled = variables.filter(
    ({ name, required }) => required && !Object.hasOwn(matched, name),
  );
  const uri = await orNothing(() => entry.uriFor(matched));
  if (unfilled.length === 0 && uri !== undefined) return access.allowsMention(entry, uri, auth);
  if (!entry.allowInstance) return true;

  const route = { entry, uri: entry.template.expand(matched as TemplateValues), matched };
  const schemas = entry.schemas.filter(([name]) => Object.hasOwn(matched, name));
  const params = await orNothing(() => validate(route, schemas));
  return (
    params !== undefined &&
    access.allowsPartly(
      route,
      params,
      unfilled.map(({ name }) => name),
      auth,
    )
  );
}
