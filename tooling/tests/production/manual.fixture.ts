import { readFileSync } from 'node:fs';
import * as opentelemetry from '@mcp-resources/opentelemetry';
import * as server from '@mcp-resources/server';
import * as jwt from '@mcp-resources/transport-http/jwt';
import * as node from '@mcp-resources/transport-http/node';
import { transformSync } from 'esbuild';
import * as limiters from 'rate-limiter-flexible';
import * as redis from 'redis';
import { onTestFinished, vi } from 'vitest';
import { post } from '../http/client.fixture.ts';
import { modern } from '../http/messages.fixture.ts';

const PACKAGES = {
  '@mcp-resources/opentelemetry': opentelemetry,
  '@mcp-resources/server': server,
  '@mcp-resources/transport-http/jwt': jwt,
  '@mcp-resources/transport-http/node': node,
  'rate-limiter-flexible': limiters,
  redis,
};

const page = readFileSync(new URL('../../../docs/guides/production.md', import.meta.url), 'utf8');
const AsyncFunction = (async () => {}).constructor;

/** Runs an example. What it only declares comes from `given`, and what it exports goes there. */
function run(example: string, given: object) {
  const body = example
    .replace(/^import (\{.*\}) from (.*);$/gm, 'const $1 = PACKAGES[$2];')
    .replace(/^import type .*$|\btype \w+,? ?/gm, '')
    .replace(/^export const (\w+)(?:: \w+)?/gm, 'given.$1');
  const { code } = transformSync(body, { loader: 'ts' });
  return AsyncFunction('PACKAGES', 'given', `with (given) { ${code} }`)(PACKAGES, given);
}

/** A token is `<subject>.<org>.<scope>`. */
function authenticate(token: string) {
  const [subject, org, ...scopes] = token.split('.');
  return org ? { subject, scopes, claims: { org } } : undefined;
}

/** Runs the examples of "Going to production" in order, with the limiter for Redis if it has a `url`. */
export async function startShop(url?: string) {
  const orders = [];
  const find = async ({ org, status }) =>
    orders.filter((order) => order.org === org && (status ?? order.status) === order.status);
  const db = { find: vi.fn(find), add: async (order) => void orders.push(order) };
  const log = [];
  const shop = { authenticate, db, url, port: 0, audit: (line) => log.push(line) };
  for (const [, example] of page.matchAll(/^```ts\r?\n(.*?)^```/gms))
    if (url || !example.includes('RateLimiterRedis')) await run(example, shop);
  onTestFinished(async () => {
    shop.redis?.destroy();
    await shop.server.close();
  });

  const ask = (token: string, method: string, params?: object) =>
    post(shop.http.url, modern(method, params), { authorization: `Bearer ${token}` });
  return { ...shop, log, ask };
}
