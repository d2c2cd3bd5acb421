import { ResourceServer } from '@mcp-resources/server';
import { sqlite } from '@mcp-resources/sqlite';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

serveStdio(new ResourceServer(SERVER_INFO).mount(await sqlite(`${givenWorkload().sqlite}`)));
ready();
