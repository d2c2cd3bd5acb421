export { type StdioHandle, type StdioOptions, serveStdio } from './serve-stdio.ts';
