import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import { RootsListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import * as v2 from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import { ANSWERS, told } from './comparing.fixture.ts';
import { mount, SDKS, say, use } from './mounting.fixture.ts';

const QUESTION = { message: 'Who?', requestedSchema: { type: 'object', properties: {} } };

describe.each(SDKS)('SDK %s', (_, sdk) => {
  test('a tool that asks midway runs once, and sees a modern client that takes no questions', async () => {
    let runs = 0;
    const define = (mcp) =>
      mcp.registerTool('pay', {}, async () => {
        runs++;
        const canAsk = mcp.server.getClientCapabilities()?.elicitation;
        return say(canAsk ? await mcp.server.elicitInput(QUESTION) : 'not asked');
      });
    const modern = await (await mount(sdk, define, { era: 'modern' })).connect('ann', ANSWERS);
    expect([await use(modern, 'pay'), runs]).toEqual(['not asked', 1]);
    const legacy = await (await mount(sdk, define)).connect('ann', ANSWERS);
    expect([await use(legacy, 'pay'), runs]).toEqual([ANSWERS.elicitation(), 2]);
  });

  test('a question stays with the call that asked, while others begin and end', async () => {
    const [asking, others, answer] = [gate(), gate(), gate()];
    let waiting = 0;
    const define = (mcp) => {
      mcp.registerTool('other', {}, async () => say(++waiting && (await others.opened)));
      mcp.registerTool('ask', {}, async () => {
        waiting++;
        await asking.opened;
        return say(await mcp.server.elicitInput(QUESTION));
      });
    };
    const { connect } = await mount(sdk, define, { transport: 'serveHttp' });
    const asked = gate();
    const ann = await connect('ann', { elicitation: () => asked.open() ?? answer.opened });
    const calls = [];
    for (const name of ['other', 'ask', 'other']) {
      calls.push(use(ann, name));
      await eventually(() => expect(waiting).toBe(calls.length));
    }
    asking.open();
    await asked.opened;
    others.open('done');
    await Promise.all([calls[0], calls[2]]);
    answer.open({ action: 'decline' });
    expect(await calls[1]).toEqual({ action: 'decline' });
  });

  test("the client's refusal reaches the tool as it was", async () => {
    const define = (mcp) =>
      mcp.registerTool('ask', {}, async () =>
        say(await mcp.server.listRoots().catch(({ code, data }) => [code, data])),
      );
    const roots = () => Promise.reject(new v2.ProtocolError(-1, 'No', { why: 'private' }));
    const ann = await (await mount(sdk, define)).connect('ann', { roots });
    expect(await use(ann, 'ask')).toEqual([-1, { why: 'private' }]);
  });
});

test.each(['stdio', 'serveHttp'])(
  'over %s, an instance follows the roots outside any request',
  async (transport) => {
    const seen = [];
    const define = ({ server }) => {
      const load = async () => {
        if (!server.getClientCapabilities().roots) return;
        seen.push((await server.listRoots()).roots[0].uri);
        await server.sendLoggingMessage({ level: 'debug', data: 'quiet' });
        await server.sendLoggingMessage({ level: 'error', data: 'loud' });
      };
      server.oninitialized = load;
      server.setNotificationHandler(RootsListChangedNotificationSchema, load);
    };
    const { connect } = await mount(v1, define, { transport });
    const ann = await connect('ann', {
      roots: () => ({ roots: [{ uri: `file:///${seen.length}` }] }),
    });
    await ann.client.setLoggingLevel('info');
    await ann.client.listTools();
    await eventually(() => expect(seen).toEqual(['file:///0']));
    await ann.client.transport.send({ jsonrpc: '2.0', method: 'notifications/roots/list_changed' });
    await eventually(() =>
      expect(told(ann, 'message').map(({ data }) => data)).toEqual(['loud', 'loud']),
    );
    expect(seen).toEqual(['file:///0', 'file:///1']);
  },
);

test("a 2.x tool's state is good only for its caller and its arguments", async () => {
  const define = (mcp) =>
    mcp.registerTool('send', { inputSchema: z.object({ sum: z.number() }) }, (_, { mcpReq }) =>
      mcpReq.requestState()
        ? say(mcpReq.requestState())
        : v2.inputRequired({ requestState: 'approved' }),
    );
  const { connectRaw } = await mount(v2, define, { era: 'modern' });
  const [ann, bob] = [await connectRaw('2026-07-28', 'ann'), await connectRaw('2026-07-28', 'bob')];
  const send = (end, sum, requestState?) =>
    end.ask('tools/call', { name: 'send', arguments: { sum }, requestState });
  const { requestState } = (await send(ann, 1)).result;
  expect((await send(ann, 1, requestState)).result.content).toEqual(say('approved').content);
  for (const attempt of [
    [ann, 2, requestState],
    [bob, 1, requestState],
    [ann, 1, 'approved'],
  ]) {
    expect((await send(...attempt)).error.code).toBe(-32602);
  }
});
