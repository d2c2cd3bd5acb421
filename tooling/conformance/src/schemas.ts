import { json, type ResourceServer } from '@mcp-resources/server';
import { z } from 'zod';

/** Tools whose input schemas are what the suite looks at. */
export function addSchemas(server: ResourceServer): void {
  server
    .tool('json_schema_2020_12_tool', {
      description: 'Tool with JSON Schema 2020-12 features',
      input: {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
        $defs: {
          address: {
            $anchor: 'addressDef',
            type: 'object',
            properties: { street: { type: 'string' }, city: { type: 'string' } },
          },
        },
        properties: {
          name: { type: 'string' },
          address: { $ref: '#/$defs/address' },
          contactMethod: { type: 'string', enum: ['phone', 'email'] },
          phone: { type: 'string' },
          email: { type: 'string' },
        },
        allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
        if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
        // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema.
        then: { required: ['phone'] },
        else: { required: ['email'] },
        additionalProperties: false,
      },
      call: (contact) => json(contact),
    })
    .tool('test_custom_headers', {
      description: 'Takes an argument that is mirrored in a header',
      input: z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) }),
      call: ({ region }) => `Region: ${region}`,
    });
}
