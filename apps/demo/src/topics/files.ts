import { directory } from '@mcp-resources/files';
import type { Module } from '@mcp-resources/server';
import { SAMPLES } from '../samples.ts';

/** A folder that clients can list, read, complete and subscribe to. Nothing outside it is served. */
export const files: Module = (scope) => {
  scope.resource('file:///{path}', {
    ...directory(SAMPLES),
    name: 'Sample file',
    description: 'A file in apps/demo/samples. Edit one while you are subscribed to it.',
    // Gives `path` all that follows `file:///`, slashes too. RFC 6570 spells that `{+path}`.
    match: 'prefix',
  });
};
