import { once } from 'node:events';
import { linkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  callTool,
  complaints,
  connectOverStdio,
  MAIN,
  makeFolder,
  request,
  run,
  SKILL,
  start,
  startHttp,
} from './command.fixture.ts';

const INFO = { name: 'test', version: '1' };
const command = (...args) => ({
  command: process.execPath,
  args: [MAIN, 'serve', ...args],
  stderr: 'ignore',
});

const ERAS = {
  modern: {
    newClient: () => new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    stdio: (...args) => new StdioClientTransport(command(...args)),
    http: async (root) => new StreamableHTTPClientTransport((await startHttp(root)).url),
    subscribe: (client, uri) =>
      client.listen({ resourceSubscriptions: [uri], resourcesListChanged: true }),
  },
  legacy: {
    newClient: () => new LegacyClient(INFO),
    stdio: (...args) => new LegacyStdio(command(...args)),
    http: async (root) => new LegacyHttp((await startHttp(root)).url),
    subscribe: (client, uri) => client.subscribeResource({ uri }),
  },
};

async function connect(era, transport) {
  const client = era.newClient();
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

describe.each(Object.entries(ERAS))('the official %s client', (_name, era) => {
  test.each(['stdio', 'http'])(
    'lists, reads, completes and subscribes over %s',
    async (transport) => {
      const root = makeFolder({ 'C#/año 1.md': 'Hello', 'a.png': Buffer.from([0xff]), '.env': '' });
      const client = await connect(era, await era[transport](root));
      const uri = 'file:///C%23/a%C3%B1o%201.md';

      expect((await client.listResources()).resources).toMatchObject([
        { uri, mimeType: 'text/markdown', size: 5 },
        { uri: 'file:///a.png' },
      ]);
      expect((await client.readResource({ uri })).contents).toEqual([
        { uri, mimeType: 'text/markdown', text: 'Hello' },
      ]);
      expect((await client.readResource({ uri: 'file:///a.png' })).contents[0].blob).toBe('/w==');
      await expect(client.readResource({ uri: 'file:///.env' })).rejects.toThrow('not found');
      const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
      const ref = { type: 'ref/resource', uri: uriTemplate };
      const { completion } = await client.complete({ ref, argument: { name: 'path', value: 'c' } });
      expect(completion.values).toEqual(['C#/']);

      const heard = [];
      client.fallbackNotificationHandler = async ({ method, params }) =>
        heard.push(params?.uri ?? method);
      await era.subscribe(client, uri);
      writeFileSync(join(root, 'C#/año 1.md'), 'Edited');
      writeFileSync(join(root, 'new.md'), '');
      const expected = expect.arrayContaining([uri, 'notifications/resources/list_changed']);
      await vi.waitFor(() => expect(heard).toEqual(expected), 20_000);
    },
  );

  test('takes the largest blob that is served by default', async () => {
    const largest = 7 * 1024 * 1024;
    const root = makeFolder({ fits: Buffer.alloc(largest), over: Buffer.alloc(largest + 1) });
    const client = await connect(era, era.stdio(root));
    await expect(client.readResource({ uri: 'file:///over' })).rejects.toThrow('too large');
    const { contents } = await client.readResource({ uri: 'file:///fits' });
    expect(Buffer.byteLength(contents[0].blob, 'base64')).toBe(largest);
  });

  test('reads through a tool, with no flag', async () => {
    const client = await connect(era, era.stdio(makeFolder()));
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual([
      'list_resources',
      'read_resource',
      'search_resources',
    ]);
    const result = await client.callTool({
      name: 'read_resource',
      arguments: { uri: 'file:///a.md' },
    });
    expect(JSON.stringify(result.content)).toContain('Hello');
  });
});

test('the flags choose the files and how they are read', async () => {
  const root = makeFolder({
    '.gitignore': 'a.md',
    '.b.md': 'four',
    'a.md': Buffer.from([0xe9]),
    'c.md': '',
    'd.txt': '',
    'e.js': '',
  });
  const flags =
    '--include *.md --include *.{txt,csv} --exclude c.* --dotfiles --no-gitignore --max-file-size 3B --encoding latin1';
  const client = await connect(ERAS.legacy, ERAS.legacy.stdio(root, ...flags.split(' ')));
  const { resources } = await client.listResources();
  expect(resources.map(({ name }) => name)).toEqual(['.b.md', 'a.md', 'd.txt']);
  expect((await client.readResource({ uri: 'file:///a.md' })).contents[0].text).toBe('é');
  await expect(client.readResource({ uri: 'file:///.b.md' })).rejects.toThrow('the limit is 3');
});

const listed = (...args) => {
  const { stdout } = run(['serve', ...args], { input: `${request('resources/list')}\n` });
  return JSON.parse(stdout).result.resources.map(({ name }) => name);
};

test('what the repository ignores is hidden, unless --gitignore folder', () => {
  const files = { '.git/HEAD': '', '.gitignore': 'local.json', 'src/local.json': '', 'src/a': '' };
  const folder = `${makeFolder(files)}/src`;
  expect(listed(folder)).toEqual(['a']);
  expect(listed(folder, '--gitignore', 'repository')).toEqual(['a']);
  expect(listed(folder, '--gitignore', 'folder')).toEqual(['a', 'local.json']);
});

test('--reveal brings back what it names', () => {
  const root = makeFolder({
    '.github/ci.yml': '',
    '.github/.env': '',
    '.npmrc': '',
    id_rsa: '',
    'test/a.pem': '',
  });
  expect(listed(root)).toEqual([]);
  expect(listed(root, '--reveal', '.github', '--reveal', 'test/*.pem')).toEqual([
    '.github/ci.yml',
    'test/a.pem',
  ]);
});

test('the start names an exclusion that hides nothing in any folder', () => {
  const cwd = makeFolder({ 'a/drafts/x': '', 'b/y.tmp': '' });
  const flags = ['drafts', '*.tmp', 'darfts'].flatMap((glob) => ['--exclude', glob]);
  expect(complaints(run(['serve', 'a=a', 'b=b', ...flags], { cwd }).stderr)).toMatch(
    /^warning: --exclude "darfts" hides nothing.*\n$/,
  );
});

test('--encoding takes globs, which win over a label for all', async () => {
  const root = makeFolder({ 'a.csv': Buffer.from([0xe9]), 'b.txt': Buffer.from([0xe9]) });
  const client = await connectOverStdio(
    root,
    '--encoding',
    'latin1',
    '--encoding',
    '*.csv=windows-1251',
  );
  const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
  expect([await read('file:///a.csv'), await read('file:///b.txt')]).toEqual(['й', 'é']);
});

test('--poll tells of a write that sends the folder no event', async () => {
  const root = makeFolder({ 'served/a.md': 'Hello' });
  linkSync(join(root, 'served/a.md'), join(root, 'twin'));
  const client = await connectOverStdio(join(root, 'served'), '--poll', '20ms');
  const heard = new Promise((resolve) => {
    client.fallbackNotificationHandler = async ({ params }) => resolve(params.uri);
  });
  await client.subscribeResource({ uri: 'file:///a.md' });
  writeFileSync(join(root, 'twin'), 'Edited');
  expect(await heard).toBe('file:///a.md');
});

test('--max-file-size raises what an answer on stdio may take', () => {
  const root = makeFolder({ 'a.bin': Buffer.alloc(12e6) });
  const input = `${request('resources/read', { uri: 'file:///a.bin' })}\n`;
  const { stdout } = run(['serve', root, '--max-file-size', '12MB'], { input });
  expect(JSON.parse(stdout).result.contents[0].blob.length).toBe(16e6);
});

test('~ is the home folder, and the end of input ends the command after its answer', () => {
  const input = `${request('resources/read', { uri: 'file:///a.md' })}\n`;
  const env = { HOME: makeFolder({ 'docs/a.md': 'Hello' }) };
  const { status, stdout, stderr } = run(['serve', '~/docs'], { env, input });
  expect(status).toBe(0);
  expect(stderr).toBe(`Serving the folder ${env.HOME}/docs at file:///\n`);
  expect(JSON.parse(stdout).result.contents[0].text).toBe('Hello');
});

test.each([
  ['a folder', [], ['files', 'transport-stdio']],
  ['skills', ['--skills'], ['files', 'skills', 'transport-stdio', 'yaml']],
])(
  'stdio with %s loads no code for the network, other sources or watching',
  (_name, flags, parts) => {
    const input = `${request('resources/list')}\n`;
    const root = makeFolder({ 'refunds/SKILL.md': SKILL });
    const { stderr } = run(['serve', ...flags, root], { env: { NODE_DEBUG: 'esm' }, input });
    const loaded = stderr.match(
      /(?:files|skills|postgres|explorer|redis|transport-\w+)(?=\/dist)|(?<=node_modules\/)(?:pg|yaml)(?=\/)|live-folder/g,
    );
    expect([...new Set(loaded)].sort()).toEqual(parts);
  },
);

test('a batch that would pass 10 MiB on stdio gets errors', () => {
  const root = makeFolder({ a: 'я'.repeat(3e6) });
  const hello = { protocolVersion: '2025-03-26', capabilities: {}, clientInfo: INFO };
  const read = (id) => ({
    jsonrpc: '2.0',
    id,
    method: 'resources/read',
    params: { uri: 'file:///a' },
  });
  const messages = [
    { jsonrpc: '2.0', id: 0, method: 'initialize', params: hello },
    [read(1), read(2)],
  ];
  const { stdout } = run(['serve', root], {
    input: messages.map((one) => `${JSON.stringify(one)}\n`).join(''),
  });
  const sizes = JSON.parse(/^\[.*/m.exec(stdout)[0]).map(({ error }) => error?.data.size);
  expect(sizes.map((size) => size > 12e6)).toEqual([true, true]);
});

test.each([
  ['--agent', true],
  ['--tools', true],
  ['--no-agent', false],
])('with %s, that there are tools is %s', (flag, hasTools) => {
  const { stdout } = run(['serve', makeFolder(), flag], { input: `${request('tools/list')}\n` });
  expect(stdout.includes('"name":"search_resources"')).toBe(hasTools);
  expect(stdout.includes('"name":"read_resource"')).toBe(hasTools);
});

test('--max-chars sets the tools’ budget', async () => {
  const client = await connectOverStdio(
    makeFolder({ log: 'line\n'.repeat(9000) }),
    '--max-chars',
    '2000',
  );
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('search_resources');
  const part = await callTool(client, 'read_resource', { uri: 'file:///log' });
  expect(part).toMatch(/^(?:line\n){300}/);
  expect(part.length).toBeLessThanOrEqual(2000);
});

test('--agent reads the end of a file that is too large to read whole', async () => {
  const client = await connectOverStdio(
    makeFolder({ log: `${'x'.repeat(8e6)}\nlast\n` }),
    '--agent',
  );
  expect(await callTool(client, 'read_resource', { uri: 'file:///log', startLine: -1 })).toMatch(
    /^last\n/,
  );
});

test('--skills takes several roots and --exclude, and names a broken skill', () => {
  const other = SKILL.replace('refunds', 'returns');
  const cwd = makeFolder({
    'a/refunds/SKILL.md': SKILL,
    'a/refunds/key.pem': '',
    'b/returns/SKILL.md': other,
    'b/broken/SKILL.md': '',
  });
  const args = ['serve', '--skills', 'a', '--skills', '~/b', '--exclude', '*.pem'];
  const { stdout, stderr } = run(args, {
    cwd,
    env: { HOME: cwd },
    input: `${request('skills/list')}\n`,
  });
  expect(JSON.parse(stdout).result.skills.map(({ uri }) => uri)).toEqual([
    'skill://refunds/SKILL.md',
    'skill://returns/SKILL.md',
  ]);
  expect(stdout).not.toContain('key.pem');
  expect(complaints(stderr)).toMatch(/^warning: .*broken.*\n$/);
});

test.each([
  ['resources/read', { uri: 'file:///a.md' }, { outcome: 'ok', uri: 'file:///a.md' }],
  [
    'resources/read',
    { uri: 'x://a\nb' },
    { outcome: 'not-found', uri: 'x://a\nb', error: expect.any(String) },
  ],
  [
    'tools/call',
    { name: 'read_resource', arguments: { uri: 'file:///a.md' } },
    { outcome: 'ok', name: 'read_resource' },
  ],
])('--log writes one line for %s %j', (method, params, fields) => {
  const input = `${request(method, params)}\n`;
  const { stderr } = run(['serve', makeFolder(), '--agent', '--log'], { input });
  expect(complaints(stderr)).toMatch(/^.+\n$/);
  const always = {
    time: expect.any(String),
    type: 'request',
    id: 1,
    durationMs: expect.any(Number),
  };
  expect(JSON.parse(complaints(stderr))).toEqual({ ...always, method, ...fields });
});

describe.each(['SIGINT', 'SIGTERM'])(
  '%s ends a subscription gracefully, and exits with 0',
  (signal) => {
    const notifications = { resourceSubscriptions: ['file:///a.md'] };

    test('over stdio', async () => {
      const { child, exited } = start(['serve', makeFolder()]);
      child.stdin.write(`${request('subscriptions/listen', { notifications })}\n`);
      await once(child.stdout, 'data');
      const last = once(child.stdout, 'data');
      child.kill(signal);
      expect(JSON.parse(await last)).toMatchObject({ id: 1, result: {} });
      expect(await exited).toEqual([0, null]);
    });

    test('over HTTP', async () => {
      const { child, exited, url } = await startHttp(makeFolder());
      const client = await connect(ERAS.modern, new StreamableHTTPClientTransport(url));
      const { closed } = await client.listen(notifications);
      child.kill(signal);
      expect(await closed).toBe('graceful');
      expect(await exited).toEqual([0, null]);
    });
  },
);
