// The official filesystem server as it is published, with the benchmark's way in beside it.
import { ready } from '../servers/control.ts';
import { givenWorkload } from '../workload.ts';

process.argv.splice(2, 1, givenWorkload().folder ?? '');
// It greets on standard error at each start.
console.error = () => {};
// @ts-expect-error It is a program, and has no types.
await import('@modelcontextprotocol/server-filesystem/dist/index.js');
ready();
