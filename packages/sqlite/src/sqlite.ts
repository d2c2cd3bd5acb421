import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type DatabaseOptions,
  Secrecy,
  serveDatabase,
  toSettings,
  Warnings,
} from '@mcp-resources/database';
import { type Module, ResourceError } from '@mcp-resources/server';
import { Catalog } from './catalog.ts';
import { SqliteDialect } from './dialect.ts';

/** The options of `sqlite`. */
export type SqliteOptions = DatabaseOptions;

/**
 * A module that serves a SQLite file's tables and views, live, and never writes to it. It rejects if
 * the file is no database, or the options name what is not there.
 */
export async function sqlite(file: string | URL, options: SqliteOptions = {}): Promise<Module> {
  if (!(file instanceof URL) && (typeof file !== 'string' || file === ''))
    throw new TypeError('sqlite takes the path of a database file');
  const path = file instanceof URL ? fileURLToPath(file) : resolve(file);
  const settings = toSettings(options);
  const warnings = new Warnings();
  const catalog = new Catalog(settings, new Secrecy(settings, warnings));

  const trial = new SqliteDialect(path, catalog, settings);
  try {
    await trial.session({ auth: undefined }, async () => {});
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    throw new Error(`Cannot serve ${path}. ${error.message}`, { cause: error });
  } finally {
    trial.close();
  }

  return (scope) => {
    const dialect = new SqliteDialect(path, catalog, settings);
    serveDatabase(scope, dialect, settings);
    const stopReporting = warnings.reportTo(scope);
    return () => {
      stopReporting();
      dialect.close();
    };
  };
}
