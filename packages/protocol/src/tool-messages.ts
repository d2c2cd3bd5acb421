import * as z from 'zod';
import { ContentBlockSchema } from './content.ts';
import { notification, request, resultResponse } from './envelope.ts';
import { InputRequiredResultSchema, InputResponseRequestParamsSchema } from './input.ts';
import {
  anyResult,
  listResult,
  NotificationParamsSchema,
  PaginatedRequestParamsSchema,
} from './meta.ts';
import { TaskMetadataSchema } from './tasks.ts';
import { ToolSchema } from './tool.ts';

/** Asks for a page of tools. */
export type ListToolsRequest = z.infer<typeof ListToolsRequestSchema>;
/** Validates {@link ListToolsRequest}. */
export const ListToolsRequestSchema = request(
  'tools/list',
  PaginatedRequestParamsSchema.optional(),
);

/** A page of tools. */
export type ListToolsResult = z.infer<typeof ListToolsResultSchema>;
/** Validates {@link ListToolsResult}. */
export const ListToolsResultSchema = listResult.extend({ tools: z.array(ToolSchema) });

/** The response to `tools/list`. */
export type ListToolsResultResponse = z.infer<typeof ListToolsResultResponseSchema>;
/** Validates {@link ListToolsResultResponse}. */
export const ListToolsResultResponseSchema = resultResponse(ListToolsResultSchema);

/** The tool to call, and its arguments. `task` is legacy only. */
export type CallToolRequestParams = z.infer<typeof CallToolRequestParamsSchema>;
/** Validates {@link CallToolRequestParams}. */
export const CallToolRequestParamsSchema = InputResponseRequestParamsSchema.extend({
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  task: TaskMetadataSchema.optional(),
});

/** Calls a tool. */
export type CallToolRequest = z.infer<typeof CallToolRequestSchema>;
/** Validates {@link CallToolRequest}. */
export const CallToolRequestSchema = request('tools/call', CallToolRequestParamsSchema);

/** What a tool returned. `isError` marks a failure that the model should see. */
export type CallToolResult = z.infer<typeof CallToolResultSchema>;
/** Validates {@link CallToolResult}. */
export const CallToolResultSchema = anyResult.extend({
  content: z.array(ContentBlockSchema),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

/** The response to `tools/call`: the result, or a call for input. */
export type CallToolResultResponse = z.infer<typeof CallToolResultResponseSchema>;
/** Validates {@link CallToolResultResponse}. */
export const CallToolResultResponseSchema = resultResponse(
  z.union([CallToolResultSchema, InputRequiredResultSchema]),
);

/** Says that the list of tools has changed. */
export type ToolListChangedNotification = z.infer<typeof ToolListChangedNotificationSchema>;
/** Validates {@link ToolListChangedNotification}. */
export const ToolListChangedNotificationSchema = notification(
  'notifications/tools/list_changed',
  NotificationParamsSchema.optional(),
);
