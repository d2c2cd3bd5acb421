import type { ResourceServer } from '@mcp-resources/server';

const description = 'Comes and goes';

/** Tools that really change a list, which the server then announces by itself. */
export function addTriggers(server: ResourceServer): void {
  server
    .tool('test_trigger_tool_change', {
      description: 'Adds a tool, or removes it again',
      call: () => {
        if (server.removeTool('transient')) return 'Removed';
        server.tool('transient', { description, call: () => 'Here for now' });
        return 'Added';
      },
    })
    .tool('test_trigger_prompt_change', {
      description: 'Adds a prompt, or removes it again',
      call: () => {
        if (server.removePrompt('transient')) return 'Removed';
        server.prompt('transient', { description, get: () => 'Here for now' });
        return 'Added';
      },
    });
}
