import type { Module } from '@mcp-resources/server';
import type { FromSdkOptions } from './options.ts';
import type { SdkFactory } from './sdk-server.ts';

/**
 * A module that serves the tools, prompts, resources, templates and completions of a server written
 * on the official SDK. `create` is called for each caller, and twice at once to learn its names.
 *
 * @example
 * server.mount(await fromSdk(createMcpServer));
 */
export async function fromSdk(create: SdkFactory, options: FromSdkOptions = {}): Promise<Module> {
  // Loaded here, so that a program that uses only `sdkTemplate` never loads the server.
  const { bridge } = await import('./bridge.ts');
  return bridge(create, options);
}
