export { type DirectoryDefinition, directory } from './directory.ts';
export type { FolderEntry } from './folder-entry.ts';
export { type Folder, openFolder } from './open-folder.ts';
export type { DirectoryOptions } from './options.ts';
export { checkSearch } from './search/check.ts';
export { idleExclusions } from './survey.ts';
