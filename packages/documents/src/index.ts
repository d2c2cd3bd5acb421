export { documents } from './documents.ts';
export type { DocumentsOptions } from './options.ts';
