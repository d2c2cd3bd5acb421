export { createFetchHandler, type FetchHandler } from './fetch-handler.ts';
export type { HandlerOptions } from './options.ts';
