import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { listenOnLoopback } from '../servers/control.ts';
import { answer } from '../servers/floor.ts';

const server = createServer();
new WebSocketServer({ server }).on('connection', (socket) => {
  socket.on('message', (data) => {
    const reply = answer(JSON.parse(data.toString()));
    if (reply) socket.send(reply);
  });
});
listenOnLoopback(server);
