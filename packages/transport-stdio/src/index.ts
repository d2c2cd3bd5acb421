export { type StdioListener, serveStdio } from './serve-stdio.ts';
export type { ServeStdioOptions } from './stream-connection.ts';
