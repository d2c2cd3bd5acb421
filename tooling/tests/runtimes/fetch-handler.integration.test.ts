import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { build } from 'tsup';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { post } from '../http/client.fixture.ts';
import { listen, read } from '../http/messages.fixture.ts';
import { ERAS, expectReadAndUpdate } from '../http/official-clients.fixture.ts';

// No Node compatibility, and no way out to any network.
const WORKERD_CONFIG = `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (
    services = [
      (name = "internet", network = (allow = [])),
      (name = "app", worker = (
        modules = [(name = "app", esModule = embed "app.js")],
        compatibilityDate = "2026-01-01",
        compatibilityFlags = ["enable_request_signal"],
      )),
    ],
    sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "app")],
  );
`;

/** The arguments that make each runtime serve the app, and print its port as JSON. */
const RUNTIMES = {
  bun: async () => ['run', '--no-install', 'bun.fixture.ts'],
  deno: async () => ['run', '--cached-only', '--no-lock', '-N=127.0.0.1', 'deno.fixture.ts'],
  async workerd(folder: string) {
    await build({
      entry: { app: join(import.meta.dirname, 'app.fixture.ts') },
      outDir: folder,
      format: 'esm',
      outExtension: () => ({ js: '.js' }),
      platform: 'browser',
      noExternal: [/./],
      splitting: false,
      config: false,
      silent: true,
    });
    await writeFile(join(folder, 'config.capnp'), WORKERD_CONFIG);
    return ['serve', '--control-fd=1', join(folder, 'config.capnp')];
  },
};

describe.each(Object.entries(RUNTIMES))('the fetch handler on %s', (program, prepare) => {
  let folder: string;
  let child: ChildProcess;
  let origin: string;
  const visit = async (path: string) => (await fetch(origin + path)).json();

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'mcp-runtime-'));
    child = spawn(program, await prepare(folder), {
      cwd: import.meta.dirname,
      env: { ...process.env, DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1', DENO_DIR: folder },
      stdio: ['ignore', 'pipe', 'inherit'],
      // The npm packages start the real program as a child, so the whole group has to be stopped.
      detached: true,
    });
    const [line] = await Promise.race([
      once(createInterface(child.stdout), 'line'),
      once(child, 'exit').then(() => Promise.reject(new Error(`${program} ended at once`))),
    ]);
    origin = `http://127.0.0.1:${JSON.parse(line).port}`;
  });

  afterAll(async () => {
    if (child?.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await rm(folder, { recursive: true, force: true });
  });

  test('keeps a stream alive, and stops its watch when the client leaves', async () => {
    const stream = await post(`${origin}/mcp`, listen('live://2'));
    await stream.message();
    expect(await stream.block()).toBe(':');
    expect(await visit('/')).toEqual({ watches: 1 });
    stream.hangUp();
    await vi.waitFor(async () => expect(await visit('/')).toEqual({ watches: 0 }), 20_000);
  });

  test.each(ERAS)('serves a read and a subscription to a %s client', async (era) => {
    const transport = new StreamableHTTPClientTransport(new URL(`${origin}/mcp`));
    await expectReadAndUpdate(era, transport, () => visit('/change'));
  });

  test('refuses a foreign host and an oversized body', async () => {
    const url = `${origin}/mcp`;
    expect((await post(url, read('echo://a'), { host: 'mcp.example' })).status).toBe(403);
    const large = read('echo://a', { padding: ' '.repeat(10_000) });
    expect((await post(url, large, { 'transfer-encoding': 'chunked' })).status).toBe(413);
  });
});
