// A job that serves nobody: it publishes one change, and has nothing more to do.
import { redisBackplane } from '@mcp-resources/redis';
import { ResourceServer } from '@mcp-resources/server';

const backplane = await redisBackplane({ url: process.argv[2] });
const server = new ResourceServer({ name: 'worker', version: '1.0.0', backplane });
void server.notifyUpdated('item://1');
void server.notifyMatching('item://{id}{?view}', { id: '2' });
