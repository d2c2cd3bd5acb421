import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { server } from '../servers/ours.ts';

// The load generator takes answers over the 10 MiB at which the official clients hang up.
serveStdio(server, { maxResponseSize: Number.POSITIVE_INFINITY });
ready();
