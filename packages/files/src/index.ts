export { type DirectoryDefinition, directory } from './directory.ts';
export type { DirectoryOptions } from './options.ts';
