import type { Module } from '@mcp-resources/server';
import { z } from 'zod';

const NOTICE = 'mcp://status/notice';

/** A resource that comes and goes. The server announces each change of the list by itself. */
export const notice: Module = (scope) => {
  scope
    .tool('post_notice', {
      description: `Puts up a notice at ${NOTICE}, in place of any other`,
      input: z.object({ text: z.string() }),
      call: ({ text }, { link }) => {
        scope.removeResource(NOTICE);
        scope.resource(NOTICE, {
          name: 'Notice',
          description: 'Here until remove_notice takes it down',
          mimeType: 'text/plain',
          read: () => text,
        });
        return link(NOTICE);
      },
    })
    .tool('remove_notice', {
      description: 'Takes the notice down',
      call: () => (scope.removeResource(NOTICE) ? 'The notice is gone.' : 'There was no notice.'),
    });
};
