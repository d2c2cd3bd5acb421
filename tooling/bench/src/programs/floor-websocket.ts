import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { listenOnLoopback } from '../servers/control.ts';
import { answer } from '../servers/floor.ts';

const server = createServer();
new WebSocketServer({ server }).on('connection', (webSocket, { socket }) => {
  webSocket.on('message', (data) => {
    // All the answers to one chunk leave in one write, as ours do.
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    const reply = answer(JSON.parse(data.toString()));
    if (reply) webSocket.send(reply);
  });
});
listenOnLoopback(server);
