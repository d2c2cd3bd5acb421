import type { Tool } from '@mcp-resources/protocol';
import { both, visibility } from '../../base/auth.ts';
import type { Report } from '../../base/errors.ts';
import {
  describe,
  forClients,
  objectSchema,
  type Schema,
  type Validate,
  validator,
} from '../../base/schema.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { Registered } from '../catalog/catalog.ts';
import { ANY, checkDefinition, DURATION, FUNCTION, OBJECT } from '../catalog/check-definition.ts';
import { metadata } from '../catalog/metadata.ts';
import type { ToolDefinition } from './definition.ts';
import { type MirroredParam, mirroredParams } from './mirrored-params.ts';

export type LooseTool = ToolDefinition<Schema | undefined, Schema | undefined>;

/** A tool of the server's own. What it gives is redacted already, and its listing is made on demand. */
export interface OwnTool {
  readonly definition: LooseTool;
  describe(): Promise<Omit<Tool, 'name'>>;
  /** The resource whose `tool` option asked for it, with which it goes. */
  readonly resource?: object;
}

/** A registered tool. */
export interface ToolEntry extends Registered, Partial<OwnTool> {
  readonly definition: LooseTool;
  readonly listing: Tool;
  readonly validateInput: Validate;
  readonly validateOutput: Validate | undefined;
  readonly mirrored: readonly MirroredParam[];
  readonly owner: Owner | undefined;
  readonly timeoutMs: number | undefined;
}

const METADATA = ['title', 'description', 'icons', '_meta'] as const;
const FIELDS = {
  call: FUNCTION,
  allow: FUNCTION,
  input: ANY,
  output: ANY,
  annotations: OBJECT,
  timeoutMs: DURATION,
};
const TOOL_NAME = /^[\w.-]{1,128}$/;

export function toolEntry(
  name: string,
  definition: LooseTool,
  owner: Owner | undefined,
  report: Report,
): ToolEntry {
  const label = `Tool ${name}`;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
    throw new TypeError(`${label}: a name has 1 to 128 letters, digits, "_", "-" or "."`);
  }
  checkDefinition(label, definition, FIELDS, METADATA);

  const { input, output, annotations } = definition;
  const inputSchema = objectSchema(label, 'input', input ?? { properties: {} });
  return {
    key: name,
    definition,
    listing: {
      ...metadata(label, definition, METADATA),
      name,
      inputSchema,
      ...(output && { outputSchema: forClients(describe(output, 'output')) }),
      ...(annotations && { annotations }),
    },
    validateInput: input ? validator(input, label, report) : (value) => ({ value }),
    validateOutput: output && validator(output, label, report),
    mirrored: mirroredParams(label, inputSchema),
    visibleTo: both(owner?.visibleTo, visibility(definition, report)),
    owner,
    timeoutMs: definition.timeoutMs,
  };
}
