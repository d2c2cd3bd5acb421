import { fromSdk } from '@mcp-resources/sdk-bridge';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { createWaitingServer } from '../servers/sdk-waiting.ts';
import { SERVER_INFO } from '../workload.ts';

serveStdio(new ResourceServer(SERVER_INFO).mount(await fromSdk(createWaitingServer)));
ready();
