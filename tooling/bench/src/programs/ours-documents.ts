import { join } from 'node:path';
import { documents } from '@mcp-resources/documents';
import { directory } from '@mcp-resources/files';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const { folder = '' } = givenWorkload();
const convert = documents({ cacheDir: join(folder, 'cache') });
const server = new ResourceServer({ ...SERVER_INFO, resourceTools: {} });
serveStdio(server.resource('file:///{+path}', directory(join(folder, 'drive'), { convert })));
ready();
