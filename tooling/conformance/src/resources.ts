import { json, type ResourceServer } from '@mcp-resources/server';
import { image } from './media.ts';

export function addResources(server: ResourceServer): void {
  let version = 0;

  server
    .resource('test://static-text', {
      name: 'static-text',
      description: 'Fixed text',
      mimeType: 'text/plain',
      read: () => 'This is the content of the static text resource.',
    })
    .resource('test://static-binary', {
      name: 'static-binary',
      description: 'A fixed image',
      mimeType: 'image/png',
      read: () => image,
    })
    .resource('test://template/{id}/data', {
      name: 'template',
      description: 'Data for any id',
      mimeType: 'application/json',
      read: ({ id }) => json({ id, templateTest: true, data: `Data for ID: ${id}` }),
    })
    .resource('test://watched-resource', {
      name: 'watched-resource',
      description: 'Changes every second while it has a subscriber',
      read: () => `Version ${version}`,
      watch: (_params, { notify }) => {
        const timer = setInterval(() => {
          version++;
          notify();
        }, 1000);
        return () => clearInterval(timer);
      },
    })
    .resource('test://embedded-resource', {
      name: 'embedded-resource',
      description: 'Text that a tool embeds',
      read: () => 'This is an embedded resource content.',
    })
    .resource('test://mixed-content-resource', {
      name: 'mixed-content-resource',
      description: 'JSON that a tool embeds',
      read: () => json({ test: 'data', value: 123 }),
    })
    .resource('test://example-resource', {
      name: 'example-resource',
      description: 'Text that a prompt embeds',
      read: () => 'Embedded resource content for testing.',
    });
}
