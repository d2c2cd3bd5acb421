import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ready } from '../servers/control.ts';
import { createMcpServer } from '../servers/sdk.ts';

serveStdio(createMcpServer);
ready();
