import { ResourceServer, type ServerOptions } from '@mcp-resources/server';
import type { Database } from './database.ts';
import { config } from './topics/config.ts';
import { counter } from './topics/counter.ts';
import { errors } from './topics/errors.ts';
import { files } from './topics/files.ts';
import { image } from './topics/image.ts';
import { logs } from './topics/logs.ts';
import { countRequests, countSubscriptions, metrics } from './topics/metrics.ts';
import { notice } from './topics/notice.ts';
import { orderActions } from './topics/order-actions.ts';
import { orders } from './topics/orders.ts';
import { report } from './topics/report.ts';
import { branchOf, till } from './topics/till.ts';
import { users } from './topics/users.ts';

/** One server for every transport and protocol revision. It lists resources in the order mounted. */
export function createServer(
  database: Database,
  options: Pick<ServerOptions, 'authenticate' | 'backplane'>,
): ResourceServer {
  return new ResourceServer({
    name: 'mcp-resources-demo',
    version: '1.0.0',
    instructions: "A tea shop's files, orders and live telemetry.",
    resourceTools: {},
    // Small, to show paging. The default of 1,000 suits real servers.
    pageSize: 25,
    tenantOf: branchOf,
    ...countSubscriptions,
    ...options,
  })
    .use(countRequests)
    .mount(config)
    .mount(counter)
    .mount(metrics)
    .mount(logs)
    .mount(image)
    .mount(report(database))
    .mount(users)
    .mount(till, { allow: ({ auth }) => auth !== undefined })
    .mount(files)
    .mount(orders(database))
    .mount(orderActions(database))
    .mount(notice)
    .mount(errors);
}
