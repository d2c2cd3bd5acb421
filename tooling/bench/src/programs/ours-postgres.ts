import { postgres } from '@mcp-resources/postgres';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import pg from 'pg';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const pool = new pg.Pool({ connectionString: givenWorkload().postgres });

serveStdio(new ResourceServer(SERVER_INFO).mount(await postgres(pool)));
ready();
