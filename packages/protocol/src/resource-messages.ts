import * as z from 'zod';
import { notification, request, resultResponse } from './envelope.ts';
import { InputRequiredResultSchema, InputResponseRequestParamsSchema } from './input.ts';
import {
  CacheableResultSchema,
  listResult,
  NotificationParamsSchema,
  PaginatedRequestParamsSchema,
  RequestParamsSchema,
} from './meta.ts';
import { uri } from './primitives.ts';
import { ResourceSchema, ResourceTemplateSchema, textOrBlob } from './resource.ts';

/** Asks for a page of resources. */
export type ListResourcesRequest = z.infer<typeof ListResourcesRequestSchema>;
/** Validates {@link ListResourcesRequest}. */
export const ListResourcesRequestSchema = request(
  'resources/list',
  PaginatedRequestParamsSchema.optional(),
);

/** A page of resources. */
export type ListResourcesResult = z.infer<typeof ListResourcesResultSchema>;
/** Validates {@link ListResourcesResult}. */
export const ListResourcesResultSchema = listResult.extend({ resources: z.array(ResourceSchema) });

/** The response to `resources/list`. */
export type ListResourcesResultResponse = z.infer<typeof ListResourcesResultResponseSchema>;
/** Validates {@link ListResourcesResultResponse}. */
export const ListResourcesResultResponseSchema = resultResponse(ListResourcesResultSchema);

/** Asks for a page of resource templates. */
export type ListResourceTemplatesRequest = z.infer<typeof ListResourceTemplatesRequestSchema>;
/** Validates {@link ListResourceTemplatesRequest}. */
export const ListResourceTemplatesRequestSchema = request(
  'resources/templates/list',
  PaginatedRequestParamsSchema.optional(),
);

/** A page of resource templates. */
export type ListResourceTemplatesResult = z.infer<typeof ListResourceTemplatesResultSchema>;
/** Validates {@link ListResourceTemplatesResult}. */
export const ListResourceTemplatesResultSchema = listResult.extend({
  resourceTemplates: z.array(ResourceTemplateSchema),
});

/** The response to `resources/templates/list`. */
export type ListResourceTemplatesResultResponse = z.infer<
  typeof ListResourceTemplatesResultResponseSchema
>;
/** Validates {@link ListResourceTemplatesResultResponse}. */
export const ListResourceTemplatesResultResponseSchema = resultResponse(
  ListResourceTemplatesResultSchema,
);

/** The `params` of a request about one resource. */
export type ResourceRequestParams = z.infer<typeof ResourceRequestParamsSchema>;
/** Validates {@link ResourceRequestParams}. */
export const ResourceRequestParamsSchema = RequestParamsSchema.extend({ uri });

/** The resource to read, with any input that the server asked for. */
export type ReadResourceRequestParams = z.infer<typeof ReadResourceRequestParamsSchema>;
/** Validates {@link ReadResourceRequestParams}. */
export const ReadResourceRequestParamsSchema = InputResponseRequestParamsSchema.extend({ uri });

/** Asks for the contents of a resource. */
export type ReadResourceRequest = z.infer<typeof ReadResourceRequestSchema>;
/** Validates {@link ReadResourceRequest}. */
export const ReadResourceRequestSchema = request('resources/read', ReadResourceRequestParamsSchema);

/** The contents of a resource, in one or more parts. */
export type ReadResourceResult = z.infer<typeof ReadResourceResultSchema>;
/** Validates {@link ReadResourceResult}. */
export const ReadResourceResultSchema = CacheableResultSchema.extend({
  contents: z.array(textOrBlob),
});

/** The response to `resources/read`: the contents, or a call for input. */
export type ReadResourceResultResponse = z.infer<typeof ReadResourceResultResponseSchema>;
/** Validates {@link ReadResourceResultResponse}. */
export const ReadResourceResultResponseSchema = resultResponse(
  z.union([ReadResourceResultSchema, InputRequiredResultSchema]),
);

/** Says that the list of resources has changed. */
export type ResourceListChangedNotification = z.infer<typeof ResourceListChangedNotificationSchema>;
/** Validates {@link ResourceListChangedNotification}. */
export const ResourceListChangedNotificationSchema = notification(
  'notifications/resources/list_changed',
  NotificationParamsSchema.optional(),
);

/** The resource that changed. */
export type ResourceUpdatedNotificationParams = z.infer<
  typeof ResourceUpdatedNotificationParamsSchema
>;
/** Validates {@link ResourceUpdatedNotificationParams}. */
export const ResourceUpdatedNotificationParamsSchema = NotificationParamsSchema.extend({ uri });

/** Says that a resource has changed and is worth reading again. */
export type ResourceUpdatedNotification = z.infer<typeof ResourceUpdatedNotificationSchema>;
/** Validates {@link ResourceUpdatedNotification}. */
export const ResourceUpdatedNotificationSchema = notification(
  'notifications/resources/updated',
  ResourceUpdatedNotificationParamsSchema,
);
