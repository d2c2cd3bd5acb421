export { events } from './events.ts';
export type { EventsOptions, WebhookOptions } from './options.ts';
