import type { Prompt, PromptArgument } from '@mcp-resources/protocol';
import { visibility } from '../auth.ts';
import type { Registered } from '../catalog/catalog.ts';
import { checkHandlers, metadata } from '../catalog/metadata.ts';
import type { Report } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { objectSchema, type Schema, type Validate, validator } from '../schema.ts';
import type { PromptDefinition } from './definition.ts';

/** A registered prompt. */
export interface PromptEntry extends Registered {
  readonly definition: PromptDefinition;
  readonly listing: Prompt;
  readonly validate: Validate;
}

export function promptEntry(
  name: string,
  definition: PromptDefinition,
  report: Report,
): PromptEntry {
  const owner = `Prompt ${name}`;
  checkHandlers(owner, definition, ['get', 'allow']);
  const given = definition.arguments ?? [];
  const listed: PromptArgument[] = Array.isArray(given)
    ? given
    : argumentsOf(owner, given as Schema);

  for (const completed of Object.keys(definition.complete ?? {})) {
    if (!listed.some(({ name }) => name === completed)) {
      throw new TypeError(`${owner}: there is no argument "${completed}" to complete`);
    }
  }
  return {
    key: name,
    definition,
    listing: {
      ...metadata(owner, { ...definition, name }, [
        'name',
        'title',
        'description',
        'icons',
        '_meta',
      ]),
      arguments: listed.map((argument) => ({
        ...metadata(`${owner}, argument`, argument, ['name', 'title', 'description']),
        required: argument.required === true,
      })),
    },
    validate: Array.isArray(given) ? demandRequired(listed) : validator(given as Schema),
    visibleTo: visibility(definition, report),
  };
}

function argumentsOf(owner: string, schema: Schema): PromptArgument[] {
  const { properties = {}, required = [] } = objectSchema(owner, 'arguments', schema) as {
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
