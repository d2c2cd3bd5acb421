import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  callTool,
  connectOverStdio,
  makeFolder,
  request,
  run,
  SKILL,
  startHttp,
} from './command.fixture.ts';

const uris = async (client) => (await client.listResources()).resources.map(({ uri }) => uri);

async function connectOverHttp({ url }) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(url));
  onTestFinished(() => client.close());
  return client;
}

test('the start has one line for each source', () => {
  const cwd = makeFolder({ 'docs/a.md': '', 'b.md': '', 'skills/refunds/SKILL.md': SKILL });
  expect(run(['serve', 'docs=docs', 'one=b.md', '--skills', 'skills'], { cwd }).stderr).toBe(
    `Serving the folder ${cwd}/docs at file:///docs/
Serving the file ${cwd}/b.md at file:///one/b.md
Serving the skills in ${cwd}/skills at skill://
`,
  );
});

test.each([
  ['notes.md', 'NOTES.md'],
  ['a, [b] {c} é.md', 'a- -b- -c- e.md'],
  ['.env', '.ENV'],
])('the single file %j is served, and nothing beside it', async (name, twin) => {
  const root = makeFolder({ [name]: 'gate', [twin]: 'gate', 'sub/x': 'gate', '.gitignore': '*' });
  const client = await connectOverStdio(join(root, name));
  const [uri, ...others] = await uris(client);
  expect([decodeURIComponent(uri), ...others]).toEqual([`file:///${name}`]);
  expect((await client.readResource({ uri })).contents[0].text).toBe('gate');
  const hits = await callTool(client, 'search_resources', { query: 'gate' });
  expect(decodeURIComponent(hits)).toBe(`file:///${name}:1: gate`);
  for (const path of [encodeURIComponent(twin), 'sub/x']) {
    await expect(client.readResource({ uri: `file:///${path}` })).rejects.toThrow('not found');
  }
});

test('a link to a file serves that file', async () => {
  const root = makeFolder({ 'far/real.md': 'Hello' });
  symlinkSync(join(root, 'far/real.md'), join(root, 'link.md'));
  expect(await uris(await connectOverStdio(join(root, 'link.md')))).toEqual(['file:///real.md']);
});

test('a missing folder is named, the rest is served, and it is picked up when it comes', async () => {
  const root = makeFolder({ 'a/x.md': 'gate' });
  const served = await startHttp(`a=${root}/a`, [`b=${root}/b`]);
  expect(served.said[1]).toMatch(/^warning: Cannot serve .*\/b".*Serving the rest.*file:\/\/\/b\//);
  const client = await connectOverHttp(served);
  expect(await uris(client)).toEqual(['file:///a/x.md']);

  expect(await callTool(client, 'search_resources', { query: 'gate' })).toMatch(
    /^file:\/\/\/a\/x.md:1: gate.*file:\/\/\/b\/ is not available yet/s,
  );
  await expect(client.readResource({ uri: 'file:///b/y.md' })).rejects.toThrow('not available yet');

  mkdirSync(join(root, 'b'));
  writeFileSync(join(root, 'b/y.md'), '');
  const line = `Serving the folder ${root}/b at file:///b/`;
  await vi.waitFor(() => expect(served.said).toContain(line), 20_000);
  expect(await uris(client)).toEqual(['file:///a/x.md', 'file:///b/y.md']);
});

test('so is a missing folder of skills', async () => {
  const root = makeFolder({
    'a/refunds/SKILL.md': SKILL,
    'soon/returns/SKILL.md': SKILL.replace('refunds', 'returns'),
  });
  const served = await startHttp(`--skills=${root}/a`, [`--skills=${root}/b`]);
  expect(served.said[0]).toMatch(/^warning: Cannot serve .*\/b".*Serving the rest/);
  const client = await connectOverHttp(served);
  expect(await uris(client)).toEqual(['skill://refunds/SKILL.md']);

  renameSync(join(root, 'soon'), join(root, 'b'));
  const line = `Serving the skills in ${root}/b at skill://`;
  await vi.waitFor(() => expect(served.said).toContain(line), 20_000);
  expect(await uris(client)).toEqual(['skill://refunds/SKILL.md', 'skill://returns/SKILL.md']);
});

test('a missing ripgrep is named at the start, and the files are still served', () => {
  // Its package looks for the binary of this architecture.
  const env = { npm_config_arch: 'nonesuch' };
  const input = `${request('resources/read', { uri: 'file:///a.md' })}\n`;
  const { stdout, stderr } = run(['serve', makeFolder()], { env, input });
  expect(stderr).toMatch(/^warning: .*ripgrep is missing.*Install/m);
  expect(stdout).toContain('Hello');
});

test('waiting for a source does not keep the command from ending', () => {
  expect(run(['serve', 'a=.', 'b=missing'], { cwd: makeFolder() }).status).toBe(0);
});

test('the model is told what is served and what kinds are left out, but no hidden name', async () => {
  const root = makeFolder({ 'a.md': '', 'payroll.csv': '' });
  const flags = ['--exclude', 'payroll*', '--name', 'code', '--instructions', 'Our storefront'];
  const client = await connectOverStdio(root, ...flags);
  expect(client.getServerVersion().name).toBe('code');
  const search = (await client.listTools()).tools.find(({ name }) => name === 'search_resources');
  for (const text of [client.getInstructions(), search.description]) {
    expect(text).toMatch(
      /Our storefront.*"code" has the folder \S+ at file:\/\/\/.*Left out: dotfiles.*excluded/s,
    );
    expect(text).toContain(root);
    expect(text).not.toContain('payroll');
  }
});

test('a server is named after its folder, whose path a client on the network is not told', async () => {
  const root = makeFolder();
  const client = await connectOverHttp(await startHttp(root));
  expect(client.getServerVersion().name).toBe(basename(root));
  expect(client.getInstructions()).toContain(`the folder ${basename(root)} at`);
  expect(JSON.stringify([client.getInstructions(), await client.listTools()])).not.toContain(root);
});
