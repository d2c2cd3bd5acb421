import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Awaitable } from '../../base/awaitable.ts';
import { notFound } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { withOutcome } from '../../base/outcome.ts';
import type { Answer, Method, MethodTable } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/owner.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { mirroredParams, valueAt } from '../tools/mirrored-params.ts';
import type { ListName } from './delegate.ts';
import type { Allowed } from './delegates.ts';
import { forward } from './forward.ts';
import { type DelegationParts, LISTS, listWithDelegates } from './list.ts';
import { withoutDenied } from './suggestions.ts';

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
export function addDelegation(methods: MethodTable, parts: DelegationParts): void {
  const { delegates } = parts;
  // What one caller lacks another may have, and all are told the same capabilities.
  methods.advertise(
    () =>
      delegates.all.size > 0 && {
        tools: { listChanged: true },
        prompts: { listChanged: true },
        completions: {},
      },
  );
  delegates.onChange(({ rank, isOver }) => rank === 1 && !isOver && wrapMethods(methods, parts));
}

type Around = (
  params: JsonObject,
  request: McpRequest,
  own: () => Awaitable<Answer>,
) => Awaitable<Answer>;

function wrapMethods(methods: MethodTable, parts: DelegationParts): void {
  const wrap = (name: string, around: Around) => {
    const method = methods.get(name) as Method<JsonObject, McpRequest>;
    const run: typeof method.run = (params, request, wanted) =>
      around(params, request, () => method.run(params, request, wanted));
    methods.add(name, { ...method, run });
  };

  for (const list of Object.keys(LISTS) as ListName[]) {
    wrap(LISTS[list].method, (params, request, own) =>
      listWithDelegates(list, params, request, async () => own(), parts),
    );
  }
  for (const [method, targetOf] of Object.entries(TARGETS)) {
    wrap(method, (params, request, own) => {
      const [list, name] = targetOf(params) as [ListName, string];
      if (!parts.delegates.mayServe(list, name)) return own();
      return serve({ method, params, list, name }, request, own, parts);
    });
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
  parts: DelegationParts,
): Promise<Answer> {
  const { delegates } = parts;
  const { method, params, list, name } = target;
  if (list === 'resources') {
    // A read is its own look-up, since another server's templates cannot be matched here.
    for await (const allowed of delegates.allowedTo(request)) {
      const answer = await offer(allowed, target, request, parts);
      if (answer) return answer;
    }
  } else {
    const found = await delegates.find(list, name, request);
    if (found && method === 'tools/call') checkMirroredParams(found.item, params, request);
    const answer = found && (await offer(found, target, request, parts));
    if (answer && list === 'resourceTemplates')
      return withoutDenied(answer, params, request.auth, parts);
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
  { mentions }: DelegationParts,
): Promise<Answer | undefined> {
  let miss: Error | undefined;
  try {
    return await asOwner(allowed.mounted, { method, params }, request, async () => {
      const answer = await forward(allowed, method, params, request, mentions);
      if (answer) return answer;
      miss = notFound(name);
      throw miss;
    });
  } catch (error) {
    if (miss && error === miss) return undefined;
    throw error;
  }
}

function checkMirroredParams(tool: JsonObject, params: JsonObject, request: McpRequest): void {
  if (request.revision !== MODERN_REVISION) return;
  for (const { header, path } of mirroredParams(`Tool ${params.name}`, Object(tool.inputSchema))) {
    request.checkMirroredParam(header, valueAt(params.arguments, path));
  }
}
