import type { ResourceServer } from '@mcp-resources/server';
import { askUser } from './asks.ts';
import { image } from './media.ts';

export function addPrompts(server: ResourceServer): void {
  server
    .prompt('test_simple_prompt', {
      description: 'Has no arguments',
      get: () => 'This is a simple prompt for testing.',
    })
    .prompt('test_prompt_with_arguments', {
      description: 'Has two arguments',
      arguments: [
        { name: 'arg1', description: 'First test argument', required: true },
        { name: 'arg2', description: 'Second test argument', required: true },
      ],
      complete: { arg1: ['paris', 'park', 'party'] },
      get: ({ arg1, arg2 }) => `Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`,
    })
    .prompt('test_prompt_with_embedded_resource', {
      description: 'Embeds a resource',
      arguments: [{ name: 'resourceUri', description: 'The resource to embed', required: true }],
      get: async ({ resourceUri }, { embed }) => [
        await embed(resourceUri),
        'Please process the embedded resource above.',
      ],
    })
    .prompt('test_prompt_with_image', {
      description: 'Shows an image',
      get: () => [image, 'Please analyze the image above.'],
    })
    .prompt('test_input_required_result_prompt', {
      description: 'Asks the user first',
      get: async (_input, context) => {
        const question = 'What context should the prompt use?';
        return `Use this context: ${await askUser(context, 'user_context', question, 'context')}`;
      },
    });
}
