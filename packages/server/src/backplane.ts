export type {
  Backplane,
  BackplaneListener,
  SessionPolicy,
  SessionStore,
  StoredSession,
} from './backplane/backplane.ts';
export { memoryBackplane } from './backplane/memory-backplane.ts';
