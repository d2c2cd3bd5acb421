import type { CompleteRequestParams } from '@mcp-resources/protocol';
import { uriProblem } from '@mcp-resources/protocol/wire';
import type { TemplateValues } from '@mcp-resources/uri-template';
import { isUnsafe } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../../base/auth.ts';
import { orNothing } from '../../base/awaitable.ts';
import { invalidParams, refuseParams, withOutcome } from '../../base/errors.ts';
import type { Limits } from '../../base/options.ts';
import { asOwner } from '../../dispatch/middleware.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { NamedCatalog } from '../catalog/catalog.ts';
import type { PromptEntry } from '../prompts/prompts.ts';
import type { Access, ResourceServices } from '../resources/access.ts';
import type { ResourceEntry, Values } from '../resources/entry.ts';
import { own, validate } from '../resources/validate.ts';
import {
  type Completers,
  type Suggestions,
  suggest,
  type Typing,
  toCompletion,
} from './completer.ts';

export function addCompletion(
  prompts: NamedCatalog<PromptEntry>,
  services: ResourceServices,
): void {
  const { methods, registry } = services;
  methods.advertise(() => (registry.completes || prompts.completes) && { completions: {} });
  methods.add('completion/complete', {
    template: ({ ref }) => registry.get(Object(ref).uri)?.key,
    async run(params: CompleteRequestParams, request) {
      const { ref, argument, context } = params;
      const typing = {
        name: argument.name,
        value: argument.value,
        params: context?.arguments ?? {},
      };
      const target = { method: 'completion/complete', params };
      if (ref.type === 'ref/prompt') {
        const entry = await prompts.authorize(ref.name, request);
        const completers = entry.definition.complete as Completers | undefined;
        const complete = async () => toCompletion(await suggest(completers, typing, request));
        return asOwner(entry, target, request, complete);
      }

      const entry = registry.get(ref.uri);
      if (!entry || (await entry.visibleTo?.(request.auth)) === false) {
        const unknown = invalidParams(`Unknown resource template: ${ref.uri}`);
        throw withOutcome(entry ? 'denied' : 'not-found', unknown);
      }
      request.limitTime(entry.timeoutMs);
      const inTemplate = { ...typing, params: ownValues(entry, typing, services.limits) };
      const complete = async () =>
        toCompletion(await suggestValues(entry, inTemplate, request, services));
      return asOwner(entry, { ...target, template: entry.key }, request, complete);
    },
  });
}

/** The suggestions for a template's variable that lead only to what the caller may see. */
async function suggestValues(
  entry: ResourceEntry,
  typing: Typing,
  request: McpRequest,
  { registry, access }: ResourceServices,
): Promise<Suggestions> {
  // A final "." may yet become ".env", so only the segments before the last are judged.
  const entered = [...Object.values(typing.params), `${typing.value}…`];
  if (!entry.definition.allowDotSegments && entered.some(isUnsafe)) return { values: [] };

  const allows = (values: Values) =>
    leadsToVisible(entry, { ...typing.params, ...values }, request.auth, access);
  const found = await suggest(
    entry.completers,
    typing,
    request,
    registry.guarded ? allows : undefined,
  );
  if (!registry.guarded) return found;
  const visible: string[] = [];
  for (const value of found.values) if (await allows({ [typing.name]: value })) visible.push(value);
  return { values: visible, hasMore: found.hasMore };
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
  refuseParams(uriProblem([value, ...names.map((name) => params[name])].join(''), limits));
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

  const unfilled = variables
    .filter(({ name, required }) => required && !Object.hasOwn(matched, name))
    .map(({ name }) => name);
  const uri = await orNothing(() => entry.uriFor(matched));
  if (unfilled.length === 0 && uri !== undefined) return access.allowsMention(entry, uri, auth);
  if (!entry.allowInstance) return true;

  const route = { entry, uri: entry.template.expand(matched as TemplateValues), matched };
  const schemas = entry.schemas.filter(([name]) => Object.hasOwn(matched, name));
  const params = await orNothing(() => validate(route, schemas));
  return params !== undefined && access.allowsPartly(route, params, unfilled, auth);
}
