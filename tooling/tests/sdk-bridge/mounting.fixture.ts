import { fromSdk } from '@mcp-resources/sdk-bridge';
import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import * as v2 from '@modelcontextprotocol/server';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { startOn } from '../behaviour/suite.fixture.ts';

export const SDKS = [
  ['1.x', v1],
  ['2.x', v2],
];

export const say = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

/** Calls a tool that answers with `say`, and gives the value. */
export async function use({ client }, name, input = {}) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  return isError ? new Error(content[0].text) : JSON.parse(content[0].text);
}

/** Mounts an `McpServer` that `define` fills. `open` holds the instances that have not closed. */
export async function mount(
  { McpServer },
  define,
  { transport = 'memory', era = 'legacy', bridge = {}, ...options } = {},
) {
  const open = new Set();
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const module = await fromSdk((context) => {
    const mcp = new McpServer({ name: 'theirs', version: '1' }, { capabilities });
    open.add(mcp);
    mcp.server.onclose = () => open.delete(mcp);
    define(mcp, context);
    return mcp;
  }, bridge);
  const stage = await startOn(transport, options, CLIENTS[`client 2.x, ${era}`]);
  stage.server.mount(module);
  return { ...stage, module, open };
}
