// One replica. The test that starts it sends it calls, and hears of its events, over IPC.
import { once } from 'node:events';
import { redisBackplane } from '@mcp-resources/redis';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';

const { name, url, timeoutMs, ...options } = JSON.parse(process.argv[2]);
const tell = (event) => process.send({ event });
const question = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { answer: { type: 'string' } } },
});

const server = new ResourceServer({
  name: 'replicas',
  version: '1.0.0',
  pageSize: 2,
  backplane: await redisBackplane({ url, timeoutMs }),
  onError: (error) => tell(`error: ${error.message}`),
  onSubscribe: ({ uri }) => tell(`subscribed: ${uri}`),
  onUnsubscribe: ({ uri }) => tell(`unsubscribed: ${uri}`),
  ...options,
})
  .resource('item://{id}{?view}', { name: 'Item', read: () => name })
  .resource('test://ask', {
    name: 'Asks twice',
    async read(_params, { elicit }) {
      const first = await elicit('first', question('first'));
      const second = await elicit('second', question('second'));
      return `${first.content.answer} ${second.content.answer}`;
    },
  })
  .resource('test://log', {
    name: 'Logs',
    read(_params, { log }) {
      log('debug', 'a detail');
      log('error', 'a fault');
      return name;
    },
  })
  .resource('test://hang', {
    name: 'Runs until it is aborted',
    async read(_params, { signal }) {
      tell('hanging');
      await once(signal, 'abort');
      tell('aborted');
      return name;
    },
  });

const http = await serveHttp(server, { port: 0 });
const webSocket = await serveWebSocket(server, { httpServer: http.httpServer });
serveStdio(server);

process.on('message', async ({ id, method, args }) => {
  await server[method](...args);
  process.send({ id });
});
process.on('disconnect', () => process.exit());
process.send({ http: String(http.url), webSocket: String(webSocket.url) });
