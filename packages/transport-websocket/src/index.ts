export type { ServeWebSocketOptions } from './options.ts';
export { serveWebSocket, type WebSocketListener } from './serve-websocket.ts';
