import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { server } from '../servers/ours.ts';

serveStdio(server);
ready();
