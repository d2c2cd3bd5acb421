import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

export const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));

export const SKILL =
  '---\nname: refunds\ndescription: Refunds orders.\n---\nAsk for the receipt.\n';

export function makeFolder(files = { 'a.md': 'Hello' }) {
  const root = mkdtempSync(join(tmpdir(), 'mcp-cli-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** Runs the built command to its end. */
export function run(args, { env = {}, input = '', cwd = '.' } = {}) {
  const options = { env, input, cwd, encoding: 'utf8', timeout: 25_000, maxBuffer: 2 ** 26 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], options);
  return { status, stdout, stderr };
}

/** Starts the built command. `exited` gives its exit code and signal. */
export function start(args, env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { env });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  return { child, exited };
}

/** Starts `serve --http` on a free port, and waits until it listens. */
export async function startHttp(root, flags = [], env = {}) {
  const started = start(['serve', root, '--http', '0', ...flags], env);
  return { ...started, ...(await listening(started.child)) };
}

/** Waits until a command under `--http` says where it listens. */
export function listening(child) {
  return new Promise((resolve, reject) => {
    const said = [];
    createInterface(child.stderr)
      .on('line', (line) => {
        const [, url, webSocketUrl] = /^Serving at (\S+) and (\S+)$/.exec(line) ?? [];
        said.push(line);
        if (url) resolve({ url: new URL(url), webSocketUrl, said });
      })
      .on('close', () => reject(new Error(said.join('\n'))));
  });
}

/** Standard error without the start's line for each source. */
export const complaints = (stderr) => stderr.replace(/^Serving the .*\n/gm, '');

/** The official client, connected to `serve` with these arguments. */
export async function connectOverStdio(...args) {
  const client = new Client({ name: 'test', version: '1' });
  const command = { command: process.execPath, args: [MAIN, 'serve', ...args], stderr: 'ignore' };
  await client.connect(new StdioClientTransport(command));
  onTestFinished(() => client.close());
  return client;
}

/** All the text of a tool's result. */
export async function callTool(client, name, input) {
  const { content } = await client.callTool({ name, arguments: input });
  return content.map((block) => block.text ?? block.resource?.text).join('');
}

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

export const request = (method, params) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
