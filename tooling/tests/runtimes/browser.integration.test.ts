import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listening } from '../http/hosts.fixture.ts';
import { headersFor, initialize, read, textOf } from '../http/messages.fixture.ts';
import { authenticate, testServer } from '../http/server.fixture.ts';

let browser: Browser;

beforeAll(async () => {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});

afterAll(() => browser?.close());

/** A page on one origin, and an endpoint on another that may or may not allow it. */
async function setUp(allowed: boolean) {
  const site = createServer((_request, response) => response.end('A page'));
  const origin = await listening(site, '');
  const allowedOrigins = allowed ? [origin] : [];
  const { server } = testServer({ authenticate });
  const http = await serveHttp(server, { port: 0, allowedOrigins });
  const ws = await serveWebSocket(server, { httpServer: http.httpServer });
  const page = await browser.newPage();
  await page.goto(origin);

  const post = (message, headers = {}) =>
    page.evaluate(
      async ([url, init]) => {
        const response = await fetch(url, { method: 'POST', ...init });
        return { headers: Object.fromEntries(response.headers), body: await response.json() };
      },
      [
        http.url,
        { headers: { ...headersFor(message), ...headers }, body: JSON.stringify(message) },
      ],
    );
  const askOverSocket = (message) =>
    page.evaluate(
      ([url, json]) =>
        new Promise((resolve) => {
          const socket = new WebSocket(url, ['mcp', 'bearer.bob']);
          socket.onopen = () => socket.send(json);
          socket.onmessage = ({ data }) => resolve(JSON.parse(data));
          socket.onerror = () => resolve('refused');
        }),
      [ws.url, JSON.stringify(message)],
    );
  return { post, askOverSocket };
}

const token = { authorization: 'Bearer alice' };

test('a page on an allowed origin can use both transports', async () => {
  const { post, askOverSocket } = await setUp(true);
  expect((await post(read('who://me'))).headers['www-authenticate']).toContain('Bearer');
  expect(textOf((await post(read('who://me'), token)).body)).toBe('alice');
  expect((await post(initialize(), token)).headers).toHaveProperty('mcp-session-id');
  expect(textOf(await askOverSocket(read('who://me')))).toBe('bob');
});

test('a page on another origin can use neither', async () => {
  const { post, askOverSocket } = await setUp(false);
  await expect(post(read('who://me'), token)).rejects.toThrow('Failed to fetch');
  expect(await askOverSocket(read('who://me'))).toBe('refused');
});
