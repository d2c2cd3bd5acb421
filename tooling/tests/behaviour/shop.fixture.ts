import { blob, json, ResourceError } from '@mcp-resources/server';
import { z } from 'zod';

const BYTES = Uint8Array.of(0, 255, 128, 10);
export const BASE64 = 'AP+ACg==';
/** Text that breaks careless framing. */
export const AWKWARD = 'Zoë 🦊\r\n\ndata: \u2028"\\';

const ORDERS = [1, 2, 3];

/** A little of everything that a server can offer. */
export function addShop(server): void {
  server
    .resource('shop://config', {
      name: 'Config',
      title: 'Configuration',
      annotations: { priority: 0.5 },
      icons: [{ src: 'https://example.com/icon.png' }],
      cache: { ttlMs: 1000, scope: 'public' },
      read: () => json({ port: 7878 }),
    })
    .resource('shop://logo', { name: 'Logo', mimeType: 'image/png', read: () => BYTES })
    .resource('shop://orders/{id}', {
      name: 'Order',
      tool: 'get_order',
      params: { id: z.coerce.number().int() },
      read: ({ id }) => (ORDERS.includes(id) ? `Order ${id}` : null),
      list: () => ORDERS.map((id) => ({ params: { id } })),
      complete: { id: ORDERS },
    })
    .resource('echo://text/{text}', { name: 'Echo', read: ({ text }) => text })
    .resource('fail://{how}', {
      name: 'Failure',
      read({ how }) {
        throw how === 'openly' ? new ResourceError('Closed today') : new Error('Password hunter2');
      },
    })
    .tool('add', {
      input: z.object({ a: z.number(), b: z.number() }),
      output: z.object({ sum: z.number() }),
      call: ({ a, b }) => ({ sum: a + b }),
    })
    .tool('show', { call: (_, context) => media(context) })
    .tool('fail', { call: () => Promise.reject(new Error('Password hunter2')) })
    .prompt('review', {
      arguments: [{ name: 'id', required: true }],
      get: async ({ id }, { embed }) => ['Review this', await embed(`shop://orders/${id}`)],
    })
    .prompt('show', { get: (_, context) => media(context) });
}

const media = async ({ link }) => [
  blob(BYTES, 'image/png'),
  blob(BYTES, 'audio/wav'),
  await link('shop://orders/1'),
];
