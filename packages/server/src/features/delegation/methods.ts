import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { mirroredParams, uriProblem, valueAt } from '@mcp-resources/protocol/wire';
import { UriTemplate } from '@mcp-resources/uri-template';
import { decodeEscapes } from '@mcp-resources/uri-template/spelling';
import { type Auth, permits } from '../../base/auth.ts';
import { type Awaitable, orNothing } from '../../base/awaitable.ts';
import { notFound, refuseParams, withOutcome } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Answer, Method } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/middleware.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { toCompletion } from '../completion/completer.ts';
import type { ResourceRegistry } from '../resources/registry.ts';
import type { ListName } from './delegate.ts';
import type { Allowed, DelegateServices } from './delegates.ts';
import { forward } from './forward.ts';

/** What each method is about. */
const TARGETS: Record<string, (params: JsonObject) => [ListName, unknown]> = {
  'resources/read': ({ uri }) => ['resources', uri],
  'tools/call': ({ name }) => ['tools', name],
  'prompts/get': ({ name }) => ['prompts', name],
  'completion/complete': ({ ref }) => {
    const { type, name, uri } = ref as JsonObject;
    return type === 'ref/prompt' ? ['prompts', name] : ['resourceTemplates', uri];
  },
};

const NO_SUGGESTIONS = { completion: { values: [] } };

/** Has the methods turn to the delegates, from when the first is mounted. Until then they are untouched. */
export function addDelegation(services: DelegateServices): void {
  const { methods, delegates } = services;
  // What one caller lacks another may have, and all are told the same capabilities.
  methods.advertise(
    () =>
      delegates.all.size > 0 && {
        tools: { listChanged: true },
        prompts: { listChanged: true },
        completions: {},
      },
  );
  delegates.onChange(({ rank, isOver }) => rank === 1 && !isOver && wrapMethods(services));
}

function wrapMethods(services: DelegateServices): void {
  const { methods, delegates } = services;
  for (const [method, targetOf] of Object.entries(TARGETS)) {
    const usual = methods.get(method) as Method<JsonObject, McpRequest>;
    const run: typeof usual.run = (params, request) => {
      const [list, name] = targetOf(params) as [ListName, string];
      const own = () => usual.run(params, request);
      if (!delegates.mayServe(list, name)) return own();
      return serve({ method, params, list, name }, request, own, services);
    };
    methods.add(method, { ...usual, run });
  }
}

interface Target {
  readonly method: string;
  readonly params: JsonObject;
  readonly list: ListName;
  readonly name: string;
}

/** What no delegate has gets the server's own error, so that what is denied looks the same. */
async function serve(
  target: Target,
  request: McpRequest,
  own: () => Awaitable<Answer>,
  services: DelegateServices,
): Promise<Answer> {
  const { delegates } = services;
  const { method, params, list, name } = target;
  if (list === 'resources') {
    // A read is its own look-up, since another server's templates cannot be matched here.
    for await (const allowed of delegates.allowedTo(request)) {
      const answer = await offer(allowed, target, request, services);
      if (answer) return answer;
    }
  } else {
    const found = await delegates.find(list, name, request);
    if (found && method === 'tools/call') checkMirroredParams(found.item, params, request);
    const answer = found && (await offer(found, target, request, services));
    if (answer && list === 'resourceTemplates')
      return withoutDenied(answer, params, request.auth, services);
    if (answer) return answer;
    if (found && method === 'completion/complete') return { result: NO_SUGGESTIONS };
  }

  try {
    return await own();
  } catch (error) {
    const isDenied = await delegates.hides(list, name, request.auth);
    throw isDenied ? withOutcome('denied', error as Error) : error;
  }
}

/** Runs a delegate inside its module's middleware, to which a miss looks like any other. */
async function offer(
  allowed: Allowed,
  { method, params, name }: Target,
  request: McpRequest,
  { mentions }: DelegateServices,
): Promise<Answer | undefined> {
  const asked = { method, params, nested: request.nested };
  let unserved: Error | undefined;
  try {
    return await asOwner(allowed.mounted, { method, params }, request, async () => {
      const answer = await forward(allowed, asked, request, mentions);
      if (answer) return answer;
      unserved = notFound(name);
      throw unserved;
    });
  } catch (error) {
    if (unserved && error === unserved) return undefined;
    throw error;
  }
}

function checkMirroredParams(tool: JsonObject, params: JsonObject, request: McpRequest): void {
  if (request.revision !== MODERN_REVISION) return;
  for (const { header, path } of mirroredParams(`Tool ${params.name}`, Object(tool.inputSchema))) {
    request.checkMirroredParam?.(header, valueAt(params.arguments, path));
  }
}

/** A delegate's suggestions for a template, less those that lead to what an entry denies. */
async function withoutDenied(
  answer: Answer,
  { ref, argument, context }: JsonObject,
  auth: Auth | undefined,
  { delegates, registry, access, limits }: DelegateServices,
): Promise<Answer> {
  if (!registry.guarded) return answer;
  const template = await orNothing(() => new UriTemplate<string>(Object(ref).uri));
  if (!template) return toCompletion({ values: [] });

  const given = new Map<string, string>(Object.entries(Object(context).arguments ?? {}));
  refuseParams(uriProblem(template.variables.map(({ name }) => given.get(name)).join(''), limits));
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
