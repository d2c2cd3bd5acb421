import type { Awaitable } from '../awaitable.ts';
import { toCompletion } from '../completion.ts';
import type { Core } from '../core.ts';
import type { JsonObject } from '../json.ts';
import { completeArgument, getPrompt, listPrompts } from '../prompts/methods.ts';
import { completeVariable } from '../resources/complete.ts';
import { listResources, listTemplates } from '../resources/list.ts';
import { read } from '../resources/read.ts';
import { callTool, listTools } from '../tools/methods.ts';
import type { Call } from './call.ts';
import * as is from './params.ts';

export interface Method {
  readonly check: is.Check;
  /** Gets parameters that passed `check`. */
  run(params: never, call: Call): Awaitable<object>;
  /** Whether this server has the method at all. */
  offered?(core: Core): boolean;
  /** Whether its result carries cache hints. */
  readonly cacheable?: true;
  /** For a method that may ask the client: a snapshot of the parameters that an answer is bound to. */
  subject?(params: JsonObject): () => unknown;
}

interface CompleteParams {
  ref: { type: 'ref/resource'; uri: string } | { type: 'ref/prompt'; name: string };
  argument: { name: string; value: string };
  context?: { arguments?: Record<string, string> };
}

const referenceType = is.fields({ type: is.oneOf('ref/resource', 'ref/prompt') });
const named = is.fields({ name: is.string });

const reference: is.Check = (value, place, limits) => {
  referenceType(value, place, limits);
  ((value as JsonObject).type === 'ref/prompt' ? named : is.addressed)(value, place, limits);
};

async function complete({ ref, argument, context }: CompleteParams, call: Call): Promise<object> {
  const typing = { name: argument.name, value: argument.value, params: context?.arguments ?? {} };
  return toCompletion(
    await (ref.type === 'ref/prompt'
      ? completeArgument(ref.name, typing, call)
      : completeVariable(ref.uri, typing, call)),
  );
}

// Once offered, always offered: a client that was told of tools may list them after the last has gone.
const hasTools = (core: Core) => core.tools.everUsed;
const hasPrompts = (core: Core) => core.prompts.everUsed;
const nameAndArguments = (params: JsonObject) => {
  const json = JSON.stringify([params.name, params.arguments ?? {}]);
  return () => JSON.parse(json);
};
const strings = is.optional(is.recordOf(is.string));

/** The methods that every revision has. */
export const SHARED_METHODS: Readonly<Record<string, Method>> = {
  'resources/read': {
    check: is.addressed,
    run: read,
    cacheable: true,
    subject:
      ({ uri }) =>
      () =>
        uri,
  },
  'resources/list': { check: is.paged, run: listResources, cacheable: true },
  'resources/templates/list': { check: is.paged, run: listTemplates, cacheable: true },
  'tools/list': { check: is.paged, run: listTools, cacheable: true, offered: hasTools },
  'tools/call': {
    check: is.fields({ name: is.string, arguments: is.optional(is.document) }),
    run: callTool,
    offered: hasTools,
    subject: nameAndArguments,
  },
  'prompts/list': { check: is.paged, run: listPrompts, cacheable: true, offered: hasPrompts },
  'prompts/get': {
    check: is.fields({ name: is.string, arguments: strings }),
    run: getPrompt,
    offered: hasPrompts,
    subject: nameAndArguments,
  },
  'completion/complete': {
    check: is.fields({
      ref: reference,
      argument: is.fields({ name: is.string, value: is.string }),
      context: is.optional(is.fields({ arguments: strings })),
    }),
    run: complete,
  },
};
