import { fileURLToPath } from 'node:url';
import { directory } from '@mcp-resources/files';
import { fromSdk } from '@mcp-resources/sdk-bridge';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { beforeAll, expect, test } from 'vitest';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { everywhere } from '../behaviour/suite.fixture.ts';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { ANSWERS, answersTo, call, connectAlone, follow, told } from './comparing.fixture.ts';

const DYNAMIC = 'demo://resource/dynamic';
const DOCUMENT = 'demo://resource/static/document/features.md';

// Without `data`, this tool would fetch a page from the internet.
const gzip = (name) => call('gzip-file-as-resource', { name, data: 'data:text/plain,hello' });
const complete = (ref, name, value, context?) => [
  'completion/complete',
  { ref, argument: { name, value }, context },
];
const team = { type: 'ref/prompt', name: 'completable-prompt' };

const IN_BOTH_ERAS = [
  ['tools/list', {}],
  ['prompts/list', {}],
  ['resources/list', {}],
  ['resources/templates/list', {}],
  call('echo', { message: 'héllo' }),
  call('echo', { message: 1 }),
  call('get-sum', { a: 1, b: 2 }),
  call('get-annotated-message', { messageType: 'error', includeImage: true }),
  call('get-resource-links', { count: 3 }),
  call('get-resource-reference', { resourceType: 'Blob', resourceId: 2 }),
  call('get-structured-content', { location: 'Chicago' }),
  call('get-tiny-image'),
  call('trigger-long-running-operation', { duration: 0, steps: 1 }),
  call('simulate-research-query', { topic: 'tasks' }),
  gzip('hello.gz'),
  ['resources/read', { uri: 'demo://resource/session/hello.gz' }],
  ['resources/read', { uri: DOCUMENT }],
  ['resources/read', { uri: `${DYNAMIC}/text/1` }],
  ['resources/read', { uri: `${DYNAMIC}/blob/2` }],
  ['resources/read', { uri: `${DYNAMIC}/text/x` }],
  ['prompts/get', { name: 'simple-prompt' }],
  ['prompts/get', { name: 'args-prompt', arguments: { city: 'Oslo' } }],
  ['prompts/get', { name: 'args-prompt', arguments: {} }],
  [
    'prompts/get',
    { name: 'resource-prompt', arguments: { resourceType: 'Text', resourceId: '1' } },
  ],
  complete(team, 'department', 'E'),
  complete(team, 'name', '', { arguments: { department: 'Sales' } }),
  complete({ type: 'ref/resource', uri: `${DYNAMIC}/text/{resourceId}` }, 'resourceId', '7'),
];

const REQUESTS = {
  modern: IN_BOTH_ERAS,
  legacy: [
    ...IN_BOTH_ERAS,
    call('get-roots-list'),
    call('trigger-sampling-request', { prompt: 'Hi' }),
    call('trigger-elicitation-request'),
  ],
};

/** What it answers as a program of its own. It has no modern era, so that stands for a client that takes no questions. */
const alone = {};

beforeAll(async () => {
  const program = new URL(
    '../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
    import.meta.url,
  );
  const record = async (era, answers?) => {
    const args = [fileURLToPath(program), 'stdio'];
    const transport = new StdioClientTransport({
      command: process.execPath,
      args,
      stderr: 'ignore',
    });
    const end = await connectAlone(CLIENTS['sdk 1.x'], transport, answers);
    await end.client.ping();
    alone[era] = await answersTo(REQUESTS[era], end);
    await end.client.close();
  };
  await Promise.all([record('legacy', ANSWERS), record('modern')]);
});

const everything = await fromSdk(createServer);

everywhere(({ start, isModern }) => {
  async function mounted() {
    const { server, connect } = await start();
    server.resource('file:///{+path}', directory(import.meta.dirname)).mount(everything);
    return connect;
  }

  test('each list and result is that of the server alone, after ours', async () => {
    const era = isModern ? 'modern' : 'legacy';
    const end = await (await mounted())('ann', ANSWERS);
    const answers = await answersTo(REQUESTS[era], end, ['resultType', 'ttlMs', 'cacheScope']);

    const { resources } = answers['resources/list {}'].result;
    const ours = resources.splice(
      0,
      resources.findIndex(({ uri }) => uri.startsWith('demo:')),
    );
    expect(ours.map(({ uri }) => uri)).toContain('file:///everything.test.ts');
    const { resourceTemplates } = answers['resources/templates/list {}'].result;
    expect(resourceTemplates.shift().uriTemplate).toBe('file:///{+path}');
    expect(answers).toEqual(alone[era]);
    expect(await end.read('file:///everything.test.ts')).toContain('after ours');
  });

  test('its progress, logs, updates and list changes reach their caller and no other', async () => {
    const connect = await mounted();
    const [ann, bob] = [await connect('ann'), await connect('bob')];
    await Promise.all([ann, bob].map((end) => follow(end, isModern, [DOCUMENT])));

    const _meta = {
      progressToken: 'p',
      ...(isModern && { 'io.modelcontextprotocol/logLevel': 'debug' }),
    };
    await ann.ask(...call('trigger-long-running-operation', { duration: 0, steps: 2 }, { _meta }));
    expect(told(ann, 'progress')).toEqual(
      [1, 2].map((progress) => ({ progressToken: 'p', progress, total: 2 })),
    );

    await ann.ask(...call('toggle-simulated-logging', {}, { _meta }));
    expect(told(ann, 'message').at(-1).data).toMatch(/level.message - SessionId/);

    await ann.ask(...call('toggle-subscriber-updates'));
    await ann.ask(...gzip('mine.gz'));
    await eventually(() => {
      expect(told(ann, 'resources/updated')).toMatchObject([{ uri: DOCUMENT }]);
      expect(told(ann, 'resources/list_changed')).toHaveLength(1);
    });

    const { error } = await bob.ask('resources/read', { uri: 'demo://resource/session/mine.gz' });
    expect(error.message).toMatch(/^Resource not found/);
    for (const method of ['progress', 'resources/updated', 'resources/list_changed']) {
      expect(told(bob, method)).toEqual([]);
    }
  });
});
