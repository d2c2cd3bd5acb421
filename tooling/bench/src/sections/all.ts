import { documentSearch } from './documents.ts';
import { pushedEvents } from './events.ts';
import { folderReads, folderSearch } from './folder-tools.ts';
import { large } from './large.ts';
import { memo } from './memo.ts';
import { memory } from './memory.ts';
import { folderPages, staticPages } from './pages.ts';
import { postgres } from './postgres.ts';
import { postgresCommits } from './postgres-commits.ts';
import { postgresTables } from './postgres-tables.ts';
import { HTTP, middleware, reads, STDIO, WEBSOCKET } from './reads.ts';
import { listTree, rankedSearch, searchModes, toolsBehindMiddleware } from './search.ts';
import type { Section } from './section.ts';
import { skillPages } from './skills.ts';
import { soak } from './soak.ts';
import { checkedSql } from './sql.ts';
import { sqliteRows } from './sqlite.ts';
import { start } from './start.ts';
import { templateCount } from './template-count.ts';
import { fanOut, oneSubscriber } from './updates.ts';
import { uriTemplates } from './uri-templates.ts';
import { waiting } from './waiting.ts';
import { watching } from './watching.ts';

/** By the name that each has on the command line and in the docs. */
export const SECTIONS = new Map<string, Section>([
  ['stdio', reads('modern', STDIO)],
  ['http', reads('modern', HTTP)],
  ['memory', memory],
  ['start', start],
  ['waiting', waiting],
  ['websocket', reads('modern', ...WEBSOCKET)],
  ['legacy-stdio', reads('legacy', STDIO)],
  ['legacy-http', reads('legacy', HTTP)],
  ['legacy-websocket', reads('legacy', ...WEBSOCKET)],
  ['middleware', middleware],
  ['template-count', templateCount],
  ['memo', memo],
  ['fan-out', fanOut],
  ['one-subscriber', oneSubscriber],
  ['events', pushedEvents],
  ['static-pages', staticPages],
  ['folder-pages', folderPages],
  ['list-tree', listTree],
  ['folder-reads', folderReads],
  ['folder-search', folderSearch],
  ['search-modes', searchModes],
  ['ranked-search', rankedSearch],
  ['tools-behind-middleware', toolsBehindMiddleware],
  ['skill-pages', skillPages],
  ['documents', documentSearch],
  ['watching', watching],
  ['large-stdio', large('stdio')],
  ['large-http', large('http')],
  ['large-websocket', large('websocket')],
  ['postgres', postgres],
  ['sqlite', sqliteRows],
  ['sql', checkedSql],
  ['postgres-tables', postgresTables],
  ['postgres-commits', postgresCommits],
  ['soak', soak],
  ['uri-templates', uriTemplates],
]);
