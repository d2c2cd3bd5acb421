export type * from './backplane/backplane.ts';
export { memoryBackplane } from './backplane/memory-backplane.ts';
