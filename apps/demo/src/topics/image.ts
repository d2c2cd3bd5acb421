import { readFileSync } from 'node:fs';
import { blob, type Module } from '@mcp-resources/server';
import { SAMPLES } from '../samples.ts';

/** Binary content, with all that a list can say about it. */
export const image: Module = (scope) => {
  const png = readFileSync(new URL('public/logo.png', SAMPLES));

  scope.resource('mcp://images/logo', {
    name: 'logo',
    title: 'Logo',
    description: "The shop's logo",
    mimeType: 'image/png',
    size: png.byteLength,
    annotations: { audience: ['user'], priority: 0.2 },
    read: () => blob(png),
  });
};
