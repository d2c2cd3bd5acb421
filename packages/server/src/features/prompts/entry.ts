import type { Prompt, PromptArgument } from '@mcp-resources/protocol';
import { both, visibility } from '../../base/auth.ts';
import type { Report } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { objectSchema, type Schema, type Validate, validator } from '../../base/schema.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { Registered } from '../catalog/catalog.ts';
import {
  ANY,
  BOOLEAN,
  checkDefinition,
  DURATION,
  FUNCTION,
  OBJECT,
} from '../catalog/check-definition.ts';
import { metadata } from '../catalog/metadata.ts';
import type { PromptDefinition } from './definition.ts';

/** A registered prompt. */
export interface PromptEntry extends Registered {
  readonly definition: PromptDefinition;
  readonly listing: Prompt;
  readonly validate: Validate;
  readonly owner: Owner | undefined;
  readonly timeoutMs: number | undefined;
}

const METADATA = ['title', 'description', 'icons', '_meta'] as const;
const FIELDS = {
  get: FUNCTION,
  allow: FUNCTION,
  arguments: ANY,
  complete: OBJECT,
  timeoutMs: DURATION,
};
const ARGUMENT_FIELDS = { name: ANY, title: ANY, description: ANY, required: BOOLEAN };

export function promptEntry(
  name: string,
  definition: PromptDefinition,
  owner: Owner | undefined,
  report: Report,
): PromptEntry {
  const label = `Prompt ${name}`;
  checkDefinition(label, definition, FIELDS, METADATA);
  const given = definition.arguments ?? [];
  const listed: PromptArgument[] = Array.isArray(given)
    ? given
    : argumentsOf(label, given as Schema);

  for (const argument of listed) checkDefinition(`${label}, argument`, argument, ARGUMENT_FIELDS);
  for (const completed of Object.keys(definition.complete ?? {})) {
    if (!listed.some(({ name }) => name === completed)) {
      throw new TypeError(`${label}: there is no argument "${completed}" to complete`);
    }
  }
  return {
    key: name,
    definition,
    listing: {
      ...metadata(label, { name }, ['name']),
      ...metadata(label, definition, METADATA),
      arguments: listed.map((argument) => ({
        ...metadata(`${label}, argument`, argument, ['name', 'title', 'description']),
        required: argument.required === true,
      })),
    },
    validate: Array.isArray(given)
      ? demandRequired(listed)
      : validator(given as Schema, label, report),
    visibleTo: both(owner?.visibleTo, visibility(definition, report)),
    completes: Boolean(definition.complete),
    owner,
    timeoutMs: definition.timeoutMs,
  };
}

function argumentsOf(label: string, schema: Schema): PromptArgument[] {
  const { properties = {}, required = [] } = objectSchema(label, 'arguments', schema) as {
    properties?: Record<string, Partial<PromptArgument>>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { title, description }]) => ({
    name,
    title,
    description,
    required: required.includes(name),
  }));
}

function demandRequired(listed: readonly PromptArgument[]): Validate {
  return (value) => {
    const missing = listed.filter(
      ({ name, required }) => required && !Object.hasOwn(value as JsonObject, name),
    );
    return missing.length > 0
      ? { issues: missing.map(({ name }) => ({ message: `${name} is required` })) }
      : { value };
  };
}
