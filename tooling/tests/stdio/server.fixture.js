// The program that the tests start. Arguments: a Redis URL or '-', and 'http' to serve that too.
import { once } from 'node:events';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';

const [url = '-', http] = process.argv.slice(2);
const { log } = console;
let bigReads = 0;

const server = new ResourceServer({
  name: 'stdio',
  version: '1.0.0',
  limits: { messageSize: 1000 },
  backplane:
    url === '-' ? undefined : await (await import('@mcp-resources/redis')).redisBackplane({ url }),
})
  .resource('echo://{text}', { name: 'Echo', read: ({ text }) => text })
  .resource('test://peak-memory', {
    name: 'Peak memory',
    read: () => String(process.resourceUsage().maxRSS * 1024),
  })
  .resource('test://after-input', {
    name: 'Answers after the end of input',
    async read() {
      await once(process.stdin, 'end');
      await new Promise(setImmediate);
      return 'late';
    },
  })
  .resource('test://big', {
    name: 'Big',
    read() {
      if (++bigReads === 1) setImmediate(() => console.error(`served ${bigReads}`));
      return 'x'.repeat(100_000);
    },
  })
  .resource('test://huge', { name: 'Huge', read: () => 'x'.repeat(2 ** 20) })
  .resource('test://noisy', {
    name: 'Noisy',
    read() {
      console.log('from log');
      console.info('from info');
      console.table(['from table']);
      log('from an early reference');
      process.stdout.write('from write\n');
      return 'quiet';
    },
  })
  .resource('test://clock', {
    name: 'Clock',
    read: () => String(Date.now()),
    watch(_params, { notify }) {
      const timer = setInterval(notify, 5);
      return () => clearInterval(timer);
    },
  })
  .resource('test://shutdown', {
    name: 'Closes the server',
    read() {
      setImmediate(() => server.close());
      return 'bye';
    },
  });

const stdio = serveStdio(server);
if (http) {
  const { serveHttp } = await import('@mcp-resources/transport-http/node');
  const { url } = await serveHttp(server, { port: 0 });
  await stdio.closed;
  console.error(`still serving ${url}`);
}
