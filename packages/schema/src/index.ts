export { inputOf, namedValues, refusesAbsence, refusesText, type TakingText } from './inspect.ts';
export {
  describe,
  explain,
  forClients,
  isStandardSchema,
  objectSchema,
  type Schema,
  type Validate,
  type Validated,
  validator,
} from './schema.ts';
