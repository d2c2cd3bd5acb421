import { blob } from '@mcp-resources/server';

/** One red pixel. */
export const image = blob(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC',
  'image/png',
);

/** Two samples of silence. */
export const audio = blob(
  'UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA==',
  'audio/wav',
);
