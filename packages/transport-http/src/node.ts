export { createNodeHandler, type NodeHandler } from './node/node-handler.ts';
export { type HttpListener, type ServeHttpOptions, serveHttp } from './node/serve-http.ts';
