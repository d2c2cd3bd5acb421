import type { Scope } from '@mcp-resources/server';
import type { Dialect } from './dialect.ts';
import type { Settings } from './options.ts';
import { addQueryTool } from './query/tool.ts';
import { addRowResources } from './row-resources.ts';
import { addSchemaResources } from './schema-resources.ts';

/** Adds all that a database serves to a module's scope. */
export function serveDatabase(scope: Scope, dialect: Dialect, settings: Settings): void {
  // Filters, order and SQL all run in the database, on the values as they were before redaction.
  if (scope.isRedacted) {
    throw new TypeError(
      'A database cannot be mounted under redact, since a filter could still probe what it removes. Use hideColumns.',
    );
  }
  addSchemaResources(scope, dialect, settings);
  addRowResources(scope, dialect, settings);
  if (settings.query) addQueryTool(scope, dialect, settings, settings.query);
}
