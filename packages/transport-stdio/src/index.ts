export { type ServeStdioOptions, type StdioListener, serveStdio } from './serve-stdio.ts';
