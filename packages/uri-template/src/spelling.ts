export { equivalents, Hosts } from './spelling/equivalents.ts';
export {
  asAnyParserReads,
  asFilePaths,
  asParsed,
  asPath,
  isUnsafe,
  mayBePath,
  withPaths,
} from './spelling/readings.ts';
export { outlineOf, queryParameters, withoutQuery } from './spelling/templates.ts';
export { decodeEscapes, uriKey, withRawText } from './spelling/uri-key.ts';
