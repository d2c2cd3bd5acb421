export { equivalents, Hosts } from './spelling/equivalents.ts';
export { asAnyParserReads, asFilePaths, asParsed, isUnsafe } from './spelling/readings.ts';
export { decodeEscapes, uriKey, withRawText } from './spelling/uri-key.ts';
