import type { Schema, TakingText } from '@mcp-resources/schema';
import type { PromptArguments, PromptDefinition } from './prompts/definition.ts';
import type { ParamSchemas, ResourceDefinition } from './resources/definition.ts';
import { type Hooked, tieHooks } from './resources/source-hooks.ts';
import type { ToolDefinition, ToolReturn } from './tools/definition.ts';

/**
 * For a definition that others will spread. It ties `search` and `readRange` to this `read`, so that
 * in `{ ...source, read }` they are no way round the new one.
 */
export function defineSource<Definition extends Hooked>(definition: Definition): Definition;
/** The same, for a resource in a file of its own: handlers are typed from `template` and `params`. */
export function defineSource<
  const Template extends string,
  Schemas extends ParamSchemas<Template> = Record<never, never>,
>(
  template: Template,
  definition: ResourceDefinition<NoInfer<Template>, Schemas> & {
    readonly params?: NoInfer<TakingText<Schemas>>;
  },
): ResourceDefinition<Template, Schemas>;
export function defineSource(first: Hooked | string, second?: Hooked): Hooked {
  return tieHooks(typeof first === 'string' ? (second as Hooked) : first);
}

/** For a tool in a file of its own: `call` is typed from `input` and `output`. */
export function defineTool<
  Input extends Schema | undefined = undefined,
  Output extends Schema | undefined = undefined,
  const Returned extends ToolReturn<Output> = ToolReturn<Output>,
>(definition: ToolDefinition<Input, Output, Returned>): ToolDefinition<Input, Output, Returned> {
  return definition;
}

/** For a prompt in a file of its own: `get` is typed from `arguments`. */
export function definePrompt<const Arguments extends PromptArguments | undefined = undefined>(
  definition: PromptDefinition<Arguments>,
): PromptDefinition<Arguments> {
  return definition;
}
