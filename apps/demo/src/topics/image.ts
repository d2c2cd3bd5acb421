import { readFileSync } from 'node:fs';
import { blob, type ResourceServer } from '@mcp-resources/server';
import { SAMPLES } from '../samples.ts';

/** Binary content, with all that a list can say about it. */
export function addImage(server: ResourceServer): void {
  const png = readFileSync(new URL('public/logo.png', SAMPLES));

  server.resource('mcp://images/logo', {
    name: 'logo',
    title: 'Logo',
    description: "The shop's logo",
    mimeType: 'image/png',
    size: png.byteLength,
    annotations: { audience: ['user'], priority: 0.2 },
    read: () => blob(png),
  });
}
