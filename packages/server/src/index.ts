export { ErrorCode } from '@mcp-resources/protocol/constants';
export type { AccessRule, Auth, Authenticate } from './auth.ts';
export type { Awaitable } from './awaitable.ts';
export type { Block, Blocks } from './blocks.ts';
export type { CompleteContext, Completer } from './completion.ts';
export { type Bytes, blob, type Content, json, text } from './content.ts';
export type { Client, Context, ReadContext } from './context.ts';
export { ResourceError } from './errors.ts';
export type { CacheHint, Limits, ServerOptions, SubscriptionEvent, Timeouts } from './options.ts';
export type {
  PromptArguments,
  PromptDefinition,
  PromptInput,
  PromptResult,
  PromptTurn,
} from './prompts/definition.ts';
export type { Middleware, MiddlewareRequest } from './requests/middleware.ts';
export { ResourceServer } from './resource-server.ts';
export type {
  ListContext,
  ListedResource,
  ListResult,
  ParamSchemas,
  Params,
  ReadResult,
  ResourceDefinition,
  ResourceMetadata,
  WatchContext,
  WatchResult,
} from './resources/definition.ts';
export type { Schema } from './schema.ts';
export type { ToolDefinition, ToolResult, ToolReturn } from './tools/definition.ts';
export { InsufficientScopeError } from './transport/gate-oauth.ts';
