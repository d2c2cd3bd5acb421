import { json, type Module } from '@mcp-resources/server';

/** Fixed URIs. `read` runs on every read, so even these can give fresh data. */
export const config: Module = (scope) => {
  scope
    .resource('config:///app', {
      name: 'App config',
      description: "The shop's settings, from the environment",
      mimeType: 'application/json',
      read: () =>
        json({
          shop: process.env.DEMO_SHOP ?? 'The tea shop',
          logFormat: process.env.DEMO_LOG_FORMAT ?? 'combined',
          node: process.version,
        }),
    })
    .resource('config:///db', {
      name: 'Database config',
      description: 'The same for everyone, so clients may cache it for a minute',
      mimeType: 'application/json',
      cache: { ttlMs: 60_000, scope: 'public' },
      read: () => json({ engine: 'SQLite', tables: ['orders'] }),
    });
};
