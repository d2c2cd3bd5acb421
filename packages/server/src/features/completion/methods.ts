import type { JsonObject } from '../../base/json.ts';
import type { Check } from '../../base/params.ts';
import * as is from '../../base/params.ts';
import type { MethodTable } from '../../dispatch/methods.ts';
import type { NamedCatalog } from '../catalog/named-catalog.ts';
import type { PromptEntry } from '../prompts/entry.ts';
import { completeArgument } from '../prompts/methods.ts';
import { type CompleteParts, completeVariable } from '../resources/complete.ts';

interface CompleteParams {
  ref: { type: 'ref/resource'; uri: string } | { type: 'ref/prompt'; name: string };
  argument: { name: string; value: string };
  context?: { arguments?: Record<string, string> };
}

const referenceType = is.fields({ type: is.oneOf('ref/resource', 'ref/prompt') });
const named = is.fields({ name: is.string });

const reference: Check = (value, place, limits) => {
  referenceType(value, place, limits);
  ((value as JsonObject).type === 'ref/prompt' ? named : is.addressed)(value, place, limits);
};

export function addCompletion(
  methods: MethodTable,
  resources: CompleteParts,
  prompts: NamedCatalog<PromptEntry>,
): void {
  const { registry } = resources;
  methods.advertise(() => (registry.completes || prompts.completes) && { completions: {} });
  methods.add('completion/complete', {
    check: is.fields({
      ref: reference,
      argument: is.fields({ name: is.string, value: is.string }),
      context: is.optional(is.fields({ arguments: is.optional(is.recordOf(is.string)) })),
    }),
    template: ({ ref }) => registry.get(Object(ref).uri)?.key,
    run(asked: CompleteParams, request) {
      const { ref, argument, context } = asked;
      const typing = {
        name: argument.name,
        value: argument.value,
        params: context?.arguments ?? {},
        asked,
      };
      return ref.type === 'ref/prompt'
        ? completeArgument(ref.name, typing, request, prompts)
        : completeVariable(ref.uri, typing, request, resources);
    },
  });
}
