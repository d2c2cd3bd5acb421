import {
  acceptedContent,
  completable,
  inputRequired,
  McpServer,
  OAuthError,
  ProtocolError,
  ResourceTemplate,
  requireScopes,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const SCOPES = { ann: ['bank', 'admin'], bob: ['bank'] };
const IN_AN_HOUR = Math.floor(Date.now() / 1000) + 3600;

/** A token is the name of its holder. All of them use one OAuth client. */
export function infoOf(token) {
  if (!SCOPES[token]) throw new OAuthError('invalid_token', 'Unknown token');
  return {
    token,
    clientId: 'app',
    scopes: SCOPES[token],
    expiresAt: IN_AN_HOUR,
    extra: { sub: token },
  };
}

export const verifier = { verifyAccessToken: async (token) => infoOf(token) };

const say = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const NAME = { type: 'object', properties: { name: { type: 'string' } } };

/** A server on SDK 2.x with ten tools, and an eleventh for admins. `events` gets what its tools did. */
export function createBank({ authInfo }, events = []) {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer({ name: 'bank', version: '1' }, { capabilities });
  const tool = server.registerTool.bind(server);

  tool('whoami', { annotations: { readOnlyHint: true } }, ({ http }) => say(http.authInfo));
  tool(
    'convert',
    {
      title: 'Convert',
      inputSchema: z.object({ amount: z.number().positive(), to: z.enum(['EUR', 'NOK']) }),
      outputSchema: z.object({ amount: z.number() }),
      icons: [{ src: 'data:image/png;base64,AA==' }],
      _meta: { 'com.example/cost': 2 },
    },
    ({ amount }) => ({ content: [], structuredContent: { amount: amount * 2 } }),
  );
  tool('trace', {}, ({ mcpReq }) => ({
    ...say('traced'),
    _meta: { 'com.example/got': mcpReq._meta },
  }));
  tool('fail', {}, () => {
    throw new Error('The vault is shut');
  });
  tool('count', {}, async ({ mcpReq }) => {
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: 'Coins' };
    await mcpReq.notify({ method: 'notifications/progress', params });
    await mcpReq.log('warning', { short: 1 }, 'till');
    return say('counted');
  });
  tool('wait', {}, async ({ mcpReq }) => {
    events.push('waiting');
    await new Promise((resolve) => mcpReq.signal.addEventListener('abort', resolve));
    events.push('cancelled');
    return say('late');
  });
  tool('sign', {}, ({ mcpReq }) => {
    const signed = acceptedContent(mcpReq.inputResponses, 'who');
    events.push(`sign ${mcpReq.requestState()}`);
    if (signed) return say([signed.name, mcpReq.requestState()]);
    const who = inputRequired.elicit({ message: 'Who?', requestedSchema: NAME });
    return inputRequired({ inputRequests: { who }, requestState: 'draft 7' });
  });
  tool('pay', {}, async ({ mcpReq }) => {
    events.push('paid');
    return say(await mcpReq.elicitInput({ message: 'Receipt for?', requestedSchema: NAME }));
  });
  tool('deposit', {}, async () => {
    await server.server.sendResourceUpdated({ uri: 'bank://accounts/7' });
    tool('withdraw', {}, () => say('withdrawn'));
    return say('deposited');
  });
  tool('audit', { scopeChallenge: requireScopes('admin') }, () => say('audited'));
  if (authInfo?.scopes.includes('admin')) tool('freeze', {}, () => say('frozen'));

  const accounts = new ResourceTemplate('bank://accounts/{id}', {
    list: ({ http }) => ({ resources: [{ uri: 'bank://accounts/7', name: http.authInfo.token }] }),
    complete: { id: (value) => [`${value}7`] },
  });
  server.registerResource('account', accounts, { cacheHint: { ttlMs: 500 } }, (uri, variables) => {
    if (variables.id === '0') throw new ProtocolError(-32050, 'Closed', { since: 2020 });
    return {
      contents: [{ uri: uri.href, text: JSON.stringify(variables) }],
      _meta: { 'com.example/v': 1 },
    };
  });
  const argsSchema = z.object({ tone: completable(z.string(), () => ['kind', 'curt']) });
  server.registerPrompt('letter', { argsSchema }, ({ tone }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Write a ${tone} letter` } }],
  }));
  return server;
}
