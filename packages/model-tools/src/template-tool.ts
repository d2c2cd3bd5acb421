import { UriTemplate } from '@mcp-resources/uri-template';
import { type Inputs, lenientTool } from './inputs.ts';
import { readPart } from './read/read-tool.ts';
import { type ModelTool, ToolError } from './tool.ts';

/** A resource that is offered as a tool. */
export interface Template {
  readonly template: string;
  readonly title: string;
  readonly description: string;
  /** The JSON Schema of each variable that has one. */
  readonly schemas: ReadonlyMap<string, Inputs[string] | undefined>;
  /** The variables that their schemas demand, though the template does not. */
  readonly demanded: readonly string[];
  uriFor(values: Record<string, unknown>): string;
}

/** The longest name of an input that providers accept. */
const LONGEST_NAME = 64;

/** The tool that reads a template's instance, and whose inputs are its variables. */
export function templateTool(source: Template): ModelTool {
  const { template, title, description, schemas, demanded } = source;
  const { variables } = new UriTemplate(template);
  const names = variables.map(({ name }) => name);
  const byInput = new Map<string, (typeof variables)[number]>();
  for (const variable of variables) byInput.set(inputFor(variable.name, names, byInput), variable);

  const inputs: Inputs = Object.fromEntries(
    [...byInput].map(([input, { name, explode }]) => [
      input,
      moved(schemas.get(name), input) ??
        (explode ? { type: 'array', items: { type: 'string' } } : { type: 'string' }),
    ]),
  );
  const required = [...byInput]
    .filter(([, { name, required }]) => required || demanded.includes(name))
    .map(([input]) => input);

  const uriOf = (given: object): string => {
    const values = Object.entries(given).map(([input, value]) => [byInput.get(input)?.name, value]);
    try {
      return source.uriFor(Object.fromEntries(values));
    } catch (error) {
      throw new ToolError(
        `These arguments make no URI of ${template}: ${(error as Error).message}`,
      );
    }
  };
  return lenientTool<object>(
    { title, description, inputs, required, isUnchecked: true },
    (given, context) => readPart({ uri: uriOf(given) }, context),
  );
}

/** A variable such as `page%5Bsize%5D` is offered under a name that providers accept. */
function inputFor(name: string, names: string[], taken: ReadonlyMap<string, unknown>): string {
  const plain = name.replace(/(?:%[\da-f]{2}|[^\w.-])+/gi, '_').slice(0, LONGEST_NAME);
  let input = plain;
  for (let n = 2; taken.has(input) || (input !== name && names.includes(input)); n++) {
    input = `${plain.slice(0, LONGEST_NAME - `_${n}`.length)}_${n}`;
  }
  return input;
}

/** A JSON Schema with its references moved to where it stands, as the property `name`. */
function moved(schema: Inputs[string] | undefined, name: string): Inputs[string] | undefined {
  const { $schema: _, ...described } = schema ?? {};
  if (Object.keys(described).length === 0) return undefined;
  return JSON.parse(JSON.stringify(described), (keyword, value) =>
    keyword === '$ref' && /^#(\/|$)/.test(value)
      ? `#/properties/${encodeURIComponent(name)}${value.slice(1)}`
      : value,
  );
}
