import type { Contents } from '../../base/content.ts';

/** What a read handler gave. */
export interface Loaded {
  readonly contents: Contents[];
  /** Whether it depends on other resources, or on their rules. */
  readonly isPersonal: boolean;
}
