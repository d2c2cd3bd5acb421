import { type Module, ResourceError } from '@mcp-resources/server';

/** The three ways for a read to fail. */
export const errors: Module = (scope) => {
  scope.resource('mcp://errors/{kind}', {
    name: 'Failure',
    description: 'Always fails, in the way that you choose',
    complete: { kind: ['explained', 'unexpected', 'missing'] },
    read: ({ kind }) => {
      // The client gets this message.
      if (kind === 'explained') throw new ResourceError('The shop is closed for stocktaking');
      // The client gets a generic message, and the server's `onError` gets this one.
      if (kind === 'unexpected') throw new Error('The code 1234 does not open the safe');
      // The client gets "not found".
      return undefined;
    },
  });
};
