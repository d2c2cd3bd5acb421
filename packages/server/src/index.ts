export type { CallerView, SearchQuery } from '@mcp-resources/model-tools';
export { ErrorCode } from '@mcp-resources/protocol/constants';
export type { Schema } from '@mcp-resources/schema';
export type { ServerStatus } from './assemble.ts';
export type { AccessRule, Auth, Authenticate } from './base/auth.ts';
export type { Awaitable } from './base/awaitable.ts';
export type { Block, Blocks } from './base/content.ts';
export { type Bytes, blob, type Content, json, text } from './base/content.ts';
export { InsufficientScopeError, RateLimitError, ResourceError } from './base/errors.ts';
export type {
  CacheHint,
  Limits,
  SubscriptionEvent,
  Timeouts,
} from './base/options.ts';
export type { Client, Context, ReadContext, ToolContext } from './dispatch/context.ts';
export type { Middleware, MiddlewareRequest } from './dispatch/middleware.ts';
export type { ServerEvent } from './dispatch/observers.ts';
export type { Redact, RedactContext } from './dispatch/redact.ts';
export type { CompleteContext, Completer } from './features/completion/completer.ts';
export { definePrompt, defineSource, defineTool } from './features/define.ts';
export type {
  CallerContext,
  Delegate,
  DelegateCaller,
  DelegateContext,
  DelegateRequest,
  ListName,
} from './features/delegation/delegate.ts';
export type {
  ExtensionCaller,
  ExtensionContext,
  ExtensionDefinition,
  KeptCaller,
} from './features/extensions/definition.ts';
export type { Module, MountOptions, Scope } from './features/modules/module.ts';
export type {
  PromptArguments,
  PromptDefinition,
  PromptInput,
  PromptResult,
  PromptTurn,
} from './features/prompts/definition.ts';
export type { Conversion, Converter, SourceDocument } from './features/resources/convert.ts';
export type {
  ListContext,
  ListedResource,
  ListResult,
  MemoOptions,
  ParamSchemas,
  Params,
  ReadResult,
  ResourceDefinition,
  ResourceMetadata,
  SourceDefinition,
  WatchContext,
  WatchResult,
} from './features/resources/definition.ts';
export type { Notifier } from './features/resources/notifier.ts';
export type {
  ByteRange,
  SearchContext,
  SearchHit,
} from './features/resources/source-hooks.ts';
export type {
  ToolDefinition,
  ToolResult,
  ToolReturn,
} from './features/tools/definition.ts';
export type { ResourceToolsOptions } from './features/view/tools.ts';
export { ResourceServer } from './resource-server.ts';
export type { ServerOptions } from './server-options.ts';
