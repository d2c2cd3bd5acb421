// Stands in for the behaviour suite's transports: the runtime serves each test's server itself.
import { createFetchHandler } from '@mcp-resources/transport-http';
import { overHttp } from '../behaviour/over-http.fixture.ts';

export const host = { origin: '', handlers: [] };

export const TRANSPORTS = {
  createFetchHandler(server) {
    // A runtime may notice that a client has left only when it next writes to it.
    const handler = createFetchHandler(server, { keepAliveMs: 200 });
    const url = `${host.origin}/mcp/${host.handlers.push(handler) - 1}`;
    return overHttp({ url, close: handler.close });
  },
};

export const authenticate = (token: string) => ({ subject: token, scopes: [] });
