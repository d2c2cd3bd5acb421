import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, ResourceError, type ResourceServer } from '@mcp-resources/server';
import { audio, image } from './media.ts';

const STEP_MS = 50;

export function addTools(server: ResourceServer): void {
  server
    .tool('test_simple_text', {
      description: 'Returns text',
      call: () => 'This is a simple text response for testing.',
    })
    .tool('test_image_content', { description: 'Returns an image', call: () => image })
    .tool('test_audio_content', { description: 'Returns audio', call: () => audio })
    .tool('test_embedded_resource', {
      description: 'Returns a resource',
      call: (_input, { embed }) => embed('test://embedded-resource'),
    })
    .tool('test_multiple_content_types', {
      description: 'Returns text, an image and a resource',
      call: async (_input, { embed }) => [
        'Multiple content types test:',
        image,
        await embed('test://mixed-content-resource'),
      ],
    })
    .tool('test_error_handling', {
      description: 'Always fails',
      call: () => {
        throw new ResourceError('This tool intentionally returns an error for testing');
      },
    })
    .tool('test_tool_with_logging', { description: 'Logs as it works', call: logSteps })
    .tool('test_logging_tool', { description: 'Logs as it works', call: logSteps })
    .tool('test_tool_with_progress', {
      description: 'Reports its progress',
      call: async (_input, { progress }) => {
        progress(0, 100);
        await sleep(STEP_MS);
        progress(50, 100);
        await sleep(STEP_MS);
        progress(100, 100);
        return 'Done';
      },
    });
}

async function logSteps(_input: unknown, { log }: Context): Promise<string> {
  log('info', 'Tool execution started');
  await sleep(STEP_MS);
  log('info', 'Tool processing data');
  await sleep(STEP_MS);
  log('info', 'Tool execution completed');
  return 'Done';
}
