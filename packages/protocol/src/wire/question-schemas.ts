import {
  CreateMessageRequestParamsSchema,
  CreateMessageResultSchema,
  ElicitRequestParamsSchema,
  ElicitResultSchema,
  ListRootsResultSchema,
  MetaObjectSchema,
} from '../index.ts';

/** Import this module on demand only: it loads zod, which most servers never need. */
export const QUESTION_SCHEMAS = {
  'elicitation/create': { params: ElicitRequestParamsSchema, result: ElicitResultSchema },
  'sampling/createMessage': {
    params: CreateMessageRequestParamsSchema,
    result: CreateMessageResultSchema,
  },
  'roots/list': { params: MetaObjectSchema, result: ListRootsResultSchema },
};
