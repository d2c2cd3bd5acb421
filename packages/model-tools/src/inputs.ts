import type { ContentBlock } from '@mcp-resources/protocol';
import { clip } from './text.ts';
import { type ModelTool, type ToolContext, ToolError } from './tool.ts';

/** The JSON Schema of each input. */
export type Inputs = Record<string, { readonly [keyword: string]: unknown }>;

interface Listing extends Pick<ModelTool, 'title' | 'description'> {
  readonly inputs: Inputs;
  readonly required?: readonly string[];
  /** Whether the values are checked later, by the read that they lead to. */
  readonly isUnchecked?: boolean;
}

const LONGEST_IGNORED = 100;

/**
 * A tool that takes its inputs as models and their clients send them: numbers and booleans as text,
 * `null` or `""` for an absent one, and extra ones, which the result says that it ignored.
 */
export function lenientTool<Input>(
  { inputs, required = [], isUnchecked, ...listing }: Listing,
  run: (input: Input, context: ToolContext) => Promise<(ContentBlock | string)[]>,
): ModelTool {
  const known = Object.keys(inputs);
  return {
    ...listing,
    inputSchema: { type: 'object', properties: inputs, ...(required.length > 0 && { required }) },
    async call(sent, context) {
      const given = Object.entries(sent).filter(([, value]) => value !== null && value !== '');
      const ignored = given.map(([name]) => name).filter((name) => !known.includes(name));
      const note = `Ignored ${clip(ignored.join(', '), LONGEST_IGNORED)}: the inputs are ${known.join(', ')}.`;
      const notes = ignored.length > 0 ? [note] : [];
      const input = Object.fromEntries(
        given
          .filter(([name]) => known.includes(name))
          .map(([name, value]) => [name, isUnchecked ? value : convert(name, value, inputs)]),
      );
      const missing = required.find((name) => !Object.hasOwn(input, name));
      if (missing) throw new ToolError([`"${missing}" is required.`, ...notes].join(' '));

      const maxChars = context.maxChars - notes.join('').length;
      const blocks = await run(input as Input, { ...context, maxChars });
      return [...blocks, ...notes].map((block) =>
        typeof block === 'string' ? { type: 'text', text: block } : block,
      );
    },
  };
}

function convert(name: string, value: unknown, inputs: Inputs): unknown {
  const { type, enum: choices } = inputs[name] ?? {};
  const text = typeof value === 'object' ? undefined : String(value);
  const word = text?.trim().toLowerCase() ?? '';
  const refuse = (expected: string) => new ToolError(`"${name}" must be ${expected}.`);
  if (Array.isArray(choices)) {
    if (choices.includes(word)) return word;
    throw refuse(`one of ${choices.join(', ')}`);
  }
  if (type === 'integer') {
    if (word !== '' && Number.isSafeInteger(Number(word))) return Number(word);
    throw refuse('a whole number');
  }
  if (type === 'boolean') {
    if (word === 'true' || word === 'false') return word === 'true';
    throw refuse('true or false');
  }
  if (text === undefined) throw refuse('a string');
  return text;
}
