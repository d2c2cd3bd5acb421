import type { ResourceServer } from '@mcp-resources/server';
import { z } from 'zod';

const options = ['option1', 'option2', 'option3'];

const titled = (noun: string) =>
  ['First', 'Second', 'Third'].map((ordinal, index) => ({
    const: `value${index + 1}`,
    title: `${ordinal} ${noun}`,
  }));

const completed = ({ action, content = {} }: { action: string; content?: object }) =>
  `Elicitation completed: action=${action}, content=${JSON.stringify(content)}`;

/** Tools that show the user each kind of form field. */
export function addForms(server: ResourceServer): void {
  server
    .tool('test_elicitation', {
      description: 'Asks for a user name and an email address',
      input: z.object({ message: z.string() }),
      call: async ({ message }, { elicit }) => {
        const answer = await elicit('user', {
          message,
          requestedSchema: {
            type: 'object',
            properties: {
              username: { type: 'string', description: "User's response" },
              email: { type: 'string', description: "User's email address" },
            },
            required: ['username', 'email'],
          },
        });
        return `User response: ${JSON.stringify(answer)}`;
      },
    })
    .tool('test_elicitation_sep1034_defaults', {
      description: 'Shows a form with a default of each type',
      call: (_input, { elicit }) =>
        elicit('defaults', {
          message: 'Check these details',
          requestedSchema: {
            type: 'object',
            properties: {
              name: { type: 'string', default: 'John Doe' },
              age: { type: 'integer', default: 30 },
              score: { type: 'number', default: 95.5 },
              status: {
                type: 'string',
                enum: ['active', 'inactive', 'pending'],
                default: 'active',
              },
              verified: { type: 'boolean', default: true },
            },
          },
        }).then(completed),
    })
    .tool('test_elicitation_sep1330_enums', {
      description: 'Shows a form with each kind of choice',
      call: (_input, { elicit }) =>
        elicit('choices', {
          message: 'Make your choices',
          requestedSchema: {
            type: 'object',
            properties: {
              untitledSingle: { type: 'string', enum: options },
              titledSingle: { type: 'string', oneOf: titled('Option') },
              legacyEnum: {
                type: 'string',
                enum: ['opt1', 'opt2', 'opt3'],
                enumNames: ['Option One', 'Option Two', 'Option Three'],
              },
              untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
              titledMulti: { type: 'array', items: { anyOf: titled('Choice') } },
            },
          },
        }).then(completed),
    });
}
