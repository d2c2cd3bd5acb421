import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ready } from '../servers/control.ts';
import { createWaitingServer } from '../servers/sdk-waiting.ts';

serveStdio(createWaitingServer);
ready();
