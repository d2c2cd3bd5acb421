import * as z from 'zod';
import { JSONObjectSchema } from './json.ts';
import { object } from './primitives.ts';

const settings = JSONObjectSchema.optional();
const settingsByName = z.record(z.string(), JSONObjectSchema).optional();
const changingList = object({ listChanged: z.boolean().optional() });

/** What a client can do. `roots.listChanged` and `tasks` are legacy only. */
export type ClientCapabilities = z.infer<typeof ClientCapabilitiesSchema>;
/** Validates {@link ClientCapabilities}. */
export const ClientCapabilitiesSchema = object({
  experimental: settingsByName,
  extensions: settingsByName,
  roots: changingList.optional(),
  sampling: object({ context: settings, tools: settings }).optional(),
  elicitation: object({ form: settings, url: settings }).optional(),
  tasks: object({
    list: settings,
    cancel: settings,
    requests: object({
      sampling: object({ createMessage: settings }).optional(),
      elicitation: object({ create: settings }).optional(),
    }).optional(),
  }).optional(),
});

/** What a server offers. `tasks` is legacy only. */
export type ServerCapabilities = z.infer<typeof ServerCapabilitiesSchema>;
/** Validates {@link ServerCapabilities}. */
export const ServerCapabilitiesSchema = object({
  experimental: settingsByName,
  extensions: settingsByName,
  logging: settings,
  completions: settings,
  prompts: changingList.optional(),
  resources: changingList.extend({ subscribe: z.boolean().optional() }).optional(),
  tools: changingList.optional(),
  tasks: object({
    list: settings,
    cancel: settings,
    requests: object({ tools: object({ call: settings }).optional() }).optional(),
  }).optional(),
});
