export { demandTable, findTable } from './catalog/lookup.ts';
export { Secrecy } from './catalog/secrecy.ts';
export {
  type Column,
  type ForeignKey,
  qualifiedName,
  type RawTable,
  type Table,
} from './catalog/table.ts';
export { toTables } from './catalog/visible.ts';
export type {
  Bind,
  Caller,
  Cell,
  Dialect,
  Results,
  Row,
  Session,
  Subject,
  Syntax,
  Value,
} from './dialect.ts';
export { invalid, isAbsence, notFound, notLive, RefusedCallerError } from './errors.ts';
export { identifier, offer, unquote } from './names.ts';
export { checkNames, type DatabaseOptions, isName, type Settings, toSettings } from './options.ts';
export type { CheckedQuery } from './query/check.ts';
export { keyValues } from './rows/key.ts';
export { reference, Statement } from './rows/statement.ts';
export { readBytes } from './rows/values.ts';
export { serveDatabase } from './serve.ts';
export { Warnings } from './warnings.ts';
