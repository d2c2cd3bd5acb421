import * as z from 'zod';
import {
  type CompleteRequest,
  CompleteRequestSchema,
  type CompleteResult,
  CompleteResultSchema,
} from './completion.ts';
import {
  type ElicitationCompleteNotification,
  ElicitationCompleteNotificationSchema,
  ElicitRequestSchema,
  type ElicitResult,
  ElicitResultSchema,
} from './elicitation.ts';
import { envelope } from './envelope.ts';
import { type InputRequest, type InputRequiredResult, InputRequiredResultSchema } from './input.ts';
import type { JSONRPCRequest } from './jsonrpc.ts';
import {
  type CancelledNotification,
  CancelledNotificationSchema,
  type DiscoverRequest,
  DiscoverRequestSchema,
  type DiscoverResult,
  DiscoverResultSchema,
  type InitializedNotification,
  InitializedNotificationSchema,
  type InitializeRequest,
  InitializeRequestSchema,
  type InitializeResult,
  InitializeResultSchema,
  type PingRequest,
  PingRequestSchema,
  type ProgressNotification,
  ProgressNotificationSchema,
} from './lifecycle.ts';
import {
  type LoggingMessageNotification,
  LoggingMessageNotificationSchema,
  type SetLevelRequest,
  SetLevelRequestSchema,
} from './logging.ts';
import { type EmptyResult, EmptyResultSchema } from './meta.ts';
import type { Schema } from './primitives.ts';
import {
  type GetPromptRequest,
  GetPromptRequestSchema,
  type GetPromptResult,
  GetPromptResultSchema,
  type ListPromptsRequest,
  ListPromptsRequestSchema,
  type ListPromptsResult,
  ListPromptsResultSchema,
  type PromptListChangedNotification,
  PromptListChangedNotificationSchema,
} from './prompts.ts';
import {
  type ListResourcesRequest,
  ListResourcesRequestSchema,
  type ListResourcesResult,
  ListResourcesResultSchema,
  type ListResourceTemplatesRequest,
  ListResourceTemplatesRequestSchema,
  type ListResourceTemplatesResult,
  ListResourceTemplatesResultSchema,
  type ReadResourceRequest,
  ReadResourceRequestSchema,
  type ReadResourceResult,
  ReadResourceResultSchema,
  type ResourceListChangedNotification,
  ResourceListChangedNotificationSchema,
  type ResourceUpdatedNotification,
  ResourceUpdatedNotificationSchema,
} from './resource-messages.ts';
import {
  ListRootsRequestSchema,
  type ListRootsResult,
  ListRootsResultSchema,
  type RootsListChangedNotification,
  RootsListChangedNotificationSchema,
} from './roots.ts';
import {
  CreateMessageRequestSchema,
  type CreateMessageResult,
  CreateMessageResultSchema,
} from './sampling.ts';
import {
  type SubscribeRequest,
  SubscribeRequestSchema,
  type SubscriptionsAcknowledgedNotification,
  SubscriptionsAcknowledgedNotificationSchema,
  type SubscriptionsListenRequest,
  SubscriptionsListenRequestSchema,
  type SubscriptionsListenResult,
  SubscriptionsListenResultSchema,
  type UnsubscribeRequest,
  UnsubscribeRequestSchema,
} from './subscriptions.ts';
import {
  type CancelTaskRequest,
  CancelTaskRequestSchema,
  type CreateTaskResult,
  CreateTaskResultSchema,
  type GetTaskPayloadRequest,
  GetTaskPayloadRequestSchema,
  type GetTaskRequest,
  GetTaskRequestSchema,
  type GetTaskResult,
  GetTaskResultSchema,
  type ListTasksRequest,
  ListTasksRequestSchema,
  type ListTasksResult,
  ListTasksResultSchema,
  type TaskStatusNotification,
  TaskStatusNotificationSchema,
} from './tasks.ts';
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  CallToolResultSchema,
  type ListToolsRequest,
  ListToolsRequestSchema,
  type ListToolsResult,
  ListToolsResultSchema,
  type ToolListChangedNotification,
  ToolListChangedNotificationSchema,
} from './tool-messages.ts';

/** Any request that a client sends, in any revision. */
export type ClientRequest =
  | DiscoverRequest
  | InitializeRequest
  | PingRequest
  | CompleteRequest
  | SetLevelRequest
  | GetPromptRequest
  | ListPromptsRequest
  | ListResourcesRequest
  | ListResourceTemplatesRequest
  | ReadResourceRequest
  | SubscriptionsListenRequest
  | SubscribeRequest
  | UnsubscribeRequest
  | CallToolRequest
  | ListToolsRequest
  | GetTaskRequest
  | GetTaskPayloadRequest
  | ListTasksRequest
  | CancelTaskRequest;
/** Validates {@link ClientRequest}. */
export const ClientRequestSchema: Schema<ClientRequest> = z.discriminatedUnion('method', [
  DiscoverRequestSchema,
  InitializeRequestSchema,
  PingRequestSchema,
  CompleteRequestSchema,
  SetLevelRequestSchema,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ReadResourceRequestSchema,
  SubscriptionsListenRequestSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
  CallToolRequestSchema,
  ListToolsRequestSchema,
  GetTaskRequestSchema,
  GetTaskPayloadRequestSchema,
  ListTasksRequestSchema,
  CancelTaskRequestSchema,
]);

/** Any notification that a client sends, in any revision. */
export type ClientNotification =
  | CancelledNotification
  | ProgressNotification
  | InitializedNotification
  | RootsListChangedNotification
  | TaskStatusNotification;
/** Validates {@link ClientNotification}. */
export const ClientNotificationSchema: Schema<ClientNotification> = z.discriminatedUnion('method', [
  CancelledNotificationSchema,
  ProgressNotificationSchema,
  InitializedNotificationSchema,
  RootsListChangedNotificationSchema,
  TaskStatusNotificationSchema,
]);

/** Any result that a client sends. It admits nearly any object, as an empty result does. */
export type ClientResult =
  | CreateMessageResult
  | ListRootsResult
  | ElicitResult
  | CreateTaskResult
  | GetTaskResult
  | ListTasksResult
  | EmptyResult;
/** Validates {@link ClientResult}. */
export const ClientResultSchema: Schema<ClientResult> = z.union([
  CreateMessageResultSchema,
  ListRootsResultSchema,
  ElicitResultSchema,
  CreateTaskResultSchema,
  GetTaskResultSchema,
  ListTasksResultSchema,
  EmptyResultSchema,
]);

/** Any JSON-RPC request that a server sends. Legacy only: see {@link InputRequest}. */
export type ServerRequest =
  | PingRequest
  | (InputRequest & Pick<JSONRPCRequest, 'jsonrpc' | 'id'>)
  | GetTaskRequest
  | GetTaskPayloadRequest
  | ListTasksRequest
  | CancelTaskRequest;
/** Validates {@link ServerRequest}. */
export const ServerRequestSchema: Schema<ServerRequest> = z.discriminatedUnion('method', [
  PingRequestSchema,
  CreateMessageRequestSchema.extend(envelope),
  ListRootsRequestSchema.extend(envelope),
  ElicitRequestSchema.extend(envelope),
  GetTaskRequestSchema,
  GetTaskPayloadRequestSchema,
  ListTasksRequestSchema,
  CancelTaskRequestSchema,
]);

/** Any notification that a server sends, in any revision. */
export type ServerNotification =
  | CancelledNotification
  | ProgressNotification
  | LoggingMessageNotification
  | ResourceUpdatedNotification
  | ResourceListChangedNotification
  | ToolListChangedNotification
  | PromptListChangedNotification
  | SubscriptionsAcknowledgedNotification
  | ElicitationCompleteNotification
  | TaskStatusNotification;
/** Validates {@link ServerNotification}. */
export const ServerNotificationSchema: Schema<ServerNotification> = z.discriminatedUnion('method', [
  CancelledNotificationSchema,
  ProgressNotificationSchema,
  LoggingMessageNotificationSchema,
  ResourceUpdatedNotificationSchema,
  ResourceListChangedNotificationSchema,
  ToolListChangedNotificationSchema,
  PromptListChangedNotificationSchema,
  SubscriptionsAcknowledgedNotificationSchema,
  ElicitationCompleteNotificationSchema,
  TaskStatusNotificationSchema,
]);

/** Any result that a server sends. It admits nearly any object, as an empty result does. */
export type ServerResult =
  | DiscoverResult
  | InitializeResult
  | CompleteResult
  | GetPromptResult
  | ListPromptsResult
  | ListResourceTemplatesResult
  | ListResourcesResult
  | ReadResourceResult
  | SubscriptionsListenResult
  | CallToolResult
  | ListToolsResult
  | InputRequiredResult
  | CreateTaskResult
  | GetTaskResult
  | ListTasksResult
  | EmptyResult;
/** Validates {@link ServerResult}. */
export const ServerResultSchema: Schema<ServerResult> = z.union([
  DiscoverResultSchema,
  InitializeResultSchema,
  CompleteResultSchema,
  GetPromptResultSchema,
  ListPromptsResultSchema,
  ListResourceTemplatesResultSchema,
  ListResourcesResultSchema,
  ReadResourceResultSchema,
  SubscriptionsListenResultSchema,
  CallToolResultSchema,
  ListToolsResultSchema,
  InputRequiredResultSchema,
  CreateTaskResultSchema,
  GetTaskResultSchema,
  ListTasksResultSchema,
  EmptyResultSchema,
]);
