import type { Authenticate } from '@mcp-resources/server';
import type { OAuthTokenVerifier as Verifier1 } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import * as v2 from '@modelcontextprotocol/server';
import { expectTypeOf, test } from 'vitest';
import { fromSdk, sdkAuthenticator, sdkTemplate } from './index.ts';

const info = { name: 'shop', version: '1' };

test('both SDKs take a template', () => {
  const template = sdkTemplate('shop://items{?size}');
  new v1.ResourceTemplate(template, { list: undefined });
  new v2.ResourceTemplate(template, { list: undefined });
  expectTypeOf(template.match('shop://items')).toEqualTypeOf<Record<
    string,
    string | string[]
  > | null>();
});

test('fromSdk takes a function that makes a server of either SDK', () => {
  fromSdk(() => new v1.McpServer(info));
  fromSdk(async () => new Server(info));
  fromSdk(() => new v2.Server(info));
  fromSdk((_context: v2.McpRequestContext) => new v2.McpServer(info));
  fromSdk(() => ({ server: new v1.McpServer(info), cleanup(_sessionId?: string) {} }));
  // @ts-expect-error An instance cannot be shared.
  fromSdk(new v1.McpServer(info));
});

test('a verifier of either SDK authenticates', () => {
  expectTypeOf(sdkAuthenticator({} as Verifier1)).toExtend<Authenticate>();
  expectTypeOf(sdkAuthenticator({} as v2.OAuthTokenVerifier)).toExtend<Authenticate>();
});
