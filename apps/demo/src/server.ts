import { ResourceServer, type ServerOptions } from '@mcp-resources/server';
import type { Database } from './database.ts';
import { addConfig } from './topics/config.ts';
import { addCounter } from './topics/counter.ts';
import { addErrors } from './topics/errors.ts';
import { addFiles } from './topics/files.ts';
import { addImage } from './topics/image.ts';
import { addLogs } from './topics/logs.ts';
import { addMetrics, countSubscriptions } from './topics/metrics.ts';
import { addNotice } from './topics/notice.ts';
import { addOrderActions } from './topics/order-actions.ts';
import { addOrders } from './topics/orders.ts';
import { addReport } from './topics/report.ts';
import { addUsers } from './topics/users.ts';

/** One server for every transport and protocol revision. It lists resources in the order added. */
export function createServer(
  database: Database,
  options: Pick<ServerOptions, 'authenticate' | 'backplane'>,
): ResourceServer {
  const server = new ResourceServer({
    name: 'mcp-resources-demo',
    version: '1.0.0',
    instructions: "A tea shop's files, orders and live telemetry.",
    resourceTools: true,
    // Small, to show paging. The default of 1,000 suits real servers.
    pageSize: 25,
    ...countSubscriptions,
    ...options,
  });

  addConfig(server);
  addCounter(server);
  addMetrics(server);
  addLogs(server);
  addImage(server);
  addReport(server, database);
  addUsers(server);
  addFiles(server);
  addOrders(server, database);
  addOrderActions(server, database);
  addNotice(server);
  addErrors(server);
  return server;
}
