import { StdioTransport } from '@tmcp/transport-stdio';
import { ready } from '../servers/control.ts';
import { server } from '../servers/tmcp.ts';

new StdioTransport(server).listen();
ready();
