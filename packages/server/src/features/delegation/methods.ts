import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Awaitable } from '../../base/awaitable.ts';
import { notFound } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { withOutcome } from '../../base/outcome.ts';
import type { Mentions } from '../../dispatch/handler-context.ts';
import type { Answer, Method } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/owner.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { mirroredParams, valueAt } from '../tools/mirrored-params.ts';
import type { ListName } from './delegate.ts';
import type { Allowed, DelegateServices } from './delegates.ts';
import { forward } from './forward.ts';
import { withoutDenied } from './suggestions.ts';

type Forwarding = DelegateServices & { readonly mentions: Mentions };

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
export function addDelegation(services: Forwarding): void {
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

function wrapMethods(services: Forwarding): void {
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
  services: Forwarding,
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
  { mentions }: Forwarding,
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
    request.checkMirroredParam(header, valueAt(params.arguments, path));
  }
}
