import type { Catalog } from './catalog/catalog.ts';
import type { Database } from './database/database.ts';
import type { Driver } from './database/driver.ts';
import type { Settings } from './options.ts';

/** What the resources of one mounted module share. */
export interface Parts {
  readonly settings: Settings;
  readonly database: Database;
  readonly catalog: Catalog;
  /** Where changes are heard. */
  readonly listening: Driver;
  readonly report: (error: unknown) => void;
}
