export { type DirectoryDefinition, directory } from './directory.ts';
export { type Folder, type FolderEntry, openFolder } from './open-folder.ts';
export type { DirectoryOptions } from './options.ts';
export { checkSearch } from './search/check.ts';
export { idleExclusions } from './survey.ts';
