import * as z from 'zod';
import { notification, request } from './envelope.ts';
import {
  anyResult,
  NotificationParamsSchema,
  PaginatedRequestParamsSchema,
  PaginatedResultSchema,
  RequestParamsSchema,
  ResultSchema,
} from './meta.ts';
import { object } from './primitives.ts';

const taskId = { taskId: z.string() };
const taskParams = RequestParamsSchema.extend(taskId);

/** Where a task stands. Revision 2025-11-25 only. */
export type TaskStatus = z.infer<typeof TaskStatusSchema>;
/** Validates {@link TaskStatus}. */
export const TaskStatusSchema = z.enum([
  'working',
  'input_required',
  'completed',
  'failed',
  'cancelled',
]);

/** Asks that a request run as a task, kept for `ttl` milliseconds. Revision 2025-11-25 only. */
export type TaskMetadata = z.infer<typeof TaskMetadataSchema>;
/** Validates {@link TaskMetadata}. */
export const TaskMetadataSchema = object({ ttl: z.int().optional() });

/** Names, in `_meta`, the task that a message belongs to. Revision 2025-11-25 only. */
export type RelatedTaskMetadata = z.infer<typeof RelatedTaskMetadataSchema>;
/** Validates {@link RelatedTaskMetadata}. */
export const RelatedTaskMetadataSchema = object(taskId);

/** The `params` of a request that can run as a task. Revision 2025-11-25 only. */
export type TaskAugmentedRequestParams = z.infer<typeof TaskAugmentedRequestParamsSchema>;
/** Validates {@link TaskAugmentedRequestParams}. */
export const TaskAugmentedRequestParamsSchema = RequestParamsSchema.extend({
  task: TaskMetadataSchema.optional(),
});

/**
 * A request that runs in the background. Durations are in milliseconds. Revision 2025-11-25 only.
 */
export type Task = z.infer<typeof TaskSchema>;
/** Validates {@link Task}. */
export const TaskSchema = object({
  ...taskId,
  status: TaskStatusSchema,
  statusMessage: z.string().optional(),
  createdAt: z.string(),
  lastUpdatedAt: z.string(),
  ttl: z.int().nullable(),
  pollInterval: z.int().optional(),
});

/** Says that a request became a task. Revision 2025-11-25 only. */
export type CreateTaskResult = z.infer<typeof CreateTaskResultSchema>;
/** Validates {@link CreateTaskResult}. */
export const CreateTaskResultSchema = anyResult.extend({ task: TaskSchema });

/** Asks for the state of a task. Revision 2025-11-25 only. */
export type GetTaskRequest = z.infer<typeof GetTaskRequestSchema>;
/** Validates {@link GetTaskRequest}. */
export const GetTaskRequestSchema = request('tasks/get', taskParams);

/** The state of a task. Revision 2025-11-25 only. */
export type GetTaskResult = z.infer<typeof GetTaskResultSchema>;
/** Validates {@link GetTaskResult}. */
export const GetTaskResultSchema = anyResult.extend(TaskSchema.shape);

/** Asks for the outcome of a task. Revision 2025-11-25 only. */
export type GetTaskPayloadRequest = z.infer<typeof GetTaskPayloadRequestSchema>;
/** Validates {@link GetTaskPayloadRequest}. */
export const GetTaskPayloadRequestSchema = request('tasks/result', taskParams);

/** The result of the request that became the task. Revision 2025-11-25 only. */
export type GetTaskPayloadResult = z.infer<typeof GetTaskPayloadResultSchema>;
/** Validates {@link GetTaskPayloadResult}. */
export const GetTaskPayloadResultSchema = ResultSchema;

/** Stops a task. Revision 2025-11-25 only. */
export type CancelTaskRequest = z.infer<typeof CancelTaskRequestSchema>;
/** Validates {@link CancelTaskRequest}. */
export const CancelTaskRequestSchema = request('tasks/cancel', taskParams);

/** The state of a task that was stopped. Revision 2025-11-25 only. */
export type CancelTaskResult = z.infer<typeof CancelTaskResultSchema>;
/** Validates {@link CancelTaskResult}. */
export const CancelTaskResultSchema = GetTaskResultSchema;

/** Asks for a page of tasks. Revision 2025-11-25 only. */
export type ListTasksRequest = z.infer<typeof ListTasksRequestSchema>;
/** Validates {@link ListTasksRequest}. */
export const ListTasksRequestSchema = request(
  'tasks/list',
  PaginatedRequestParamsSchema.optional(),
);

/** A page of tasks. Revision 2025-11-25 only. */
export type ListTasksResult = z.infer<typeof ListTasksResultSchema>;
/** Validates {@link ListTasksResult}. */
export const ListTasksResultSchema = PaginatedResultSchema.extend({ tasks: z.array(TaskSchema) });

/** The new state of a task. Revision 2025-11-25 only. */
export type TaskStatusNotificationParams = z.infer<typeof TaskStatusNotificationParamsSchema>;
/** Validates {@link TaskStatusNotificationParams}. */
export const TaskStatusNotificationParamsSchema = NotificationParamsSchema.extend(TaskSchema.shape);

/** Says that a task's status has changed. Revision 2025-11-25 only. */
export type TaskStatusNotification = z.infer<typeof TaskStatusNotificationSchema>;
/** Validates {@link TaskStatusNotification}. */
export const TaskStatusNotificationSchema = notification(
  'notifications/tasks/status',
  TaskStatusNotificationParamsSchema,
);
