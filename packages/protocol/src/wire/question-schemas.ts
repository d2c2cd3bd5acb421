import { MetaObjectSchema } from '../common.ts';
import { ElicitRequestParamsSchema, ElicitResultSchema } from '../elicitation.ts';
import { ListRootsResultSchema } from '../roots.ts';
import { CreateMessageRequestParamsSchema, CreateMessageResultSchema } from '../sampling.ts';

/** Import this module on demand only: it loads zod, which most servers never need. */
export const QUESTION_SCHEMAS = {
  'elicitation/create': { params: ElicitRequestParamsSchema, result: ElicitResultSchema },
  'sampling/createMessage': {
    params: CreateMessageRequestParamsSchema,
    result: CreateMessageResultSchema,
  },
  'roots/list': { params: MetaObjectSchema, result: ListRootsResultSchema },
};
