import type { Tool } from '@mcp-resources/protocol';
import { visibility } from '../auth.ts';
import type { Registered } from '../catalog/catalog.ts';
import { checkHandlers, metadata } from '../catalog/metadata.ts';
import type { Report } from '../errors.ts';
import { describe, objectSchema, type Schema, type Validate, validator } from '../schema.ts';
import type { ToolDefinition } from './definition.ts';
import { type MirroredParam, mirroredParams } from './mirrored-params.ts';

export type LooseTool = ToolDefinition<Schema | undefined, Schema | undefined>;

/** A registered tool. */
export interface ToolEntry extends Registered {
  readonly definition: LooseTool;
  readonly listing: Tool;
  readonly validateInput: Validate;
  readonly validateOutput: Validate | undefined;
  readonly mirrored: readonly MirroredParam[];
}

const TOOL_NAME = /^[\w.-]{1,128}$/;

export function toolEntry(name: string, definition: LooseTool, report: Report): ToolEntry {
  const owner = `Tool ${name}`;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
    throw new TypeError(`${owner}: a name has 1 to 128 letters, digits, "_", "-" or "."`);
  }
  checkHandlers(owner, definition, ['call', 'allow']);

  const { input, output, annotations } = definition;
  const inputSchema = objectSchema(owner, 'input', input ?? { properties: {} });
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
      inputSchema,
      ...(output && { outputSchema: describe(output, 'output') }),
      ...(annotations && { annotations }),
    },
    validateInput: input ? validator(input) : (value) => ({ value }),
    validateOutput: output && validator(output),
    mirrored: mirroredParams(owner, inputSchema),
    visibleTo: visibility(definition, report),
  };
}
