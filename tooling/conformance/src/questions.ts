import type { Context, ResourceServer } from '@mcp-resources/server';
import { z } from 'zod';
import { askModel, askRoots, askUser } from './asks.ts';

const greet = async (context: Context) =>
  `Hello, ${await askUser(context, 'user_name', 'What is your name?', 'name')}!`;

const askCapital = (context: Context) =>
  askModel(context, 'capital_question', 'What is the capital of France?');

// The server refuses a state that it did not sign before the handler runs again.
const confirm = async (context: Context) =>
  `state-ok: ${await askUser(context, 'confirm', 'Please confirm', 'ok', { type: 'boolean' })}`;

/** Tools that ask the client something. Each has one handler for both eras. */
export function addQuestions(server: ResourceServer): void {
  const add = (
    name: string,
    description: string,
    ask: (context: Context) => Promise<string | string[]>,
  ) => server.tool(name, { description, call: (_input, context) => ask(context) });

  add('test_streaming_elicitation', 'Asks for a name', greet);
  add('test_missing_capability', 'Needs sampling', askCapital);
  add('test_input_required_result_elicitation', 'Asks for a name', greet);
  add('test_input_required_result_sampling', 'Asks the model', askCapital);
  add('test_input_required_result_list_roots', 'Asks for the roots', askRoots);
  add('test_input_required_result_request_state', 'Asks for confirmation', confirm);
  add('test_input_required_result_tampered_state', 'Asks for confirmation', confirm);

  add('test_input_required_result_multiple_inputs', 'Asks three things at once', (context) =>
    Promise.all([
      greet(context),
      askModel(context, 'greeting', 'Generate a greeting', 50),
      askRoots(context),
    ]),
  );

  add('test_input_required_result_multi_round', 'Asks two things in turn', async (context) => {
    const name = await askUser(context, 'step1', 'Step 1: What is your name?', 'name');
    const color = await askUser(context, 'step2', 'Step 2: What is your favorite color?', 'color');
    return `${name} likes ${color}`;
  });

  add('test_input_required_result_capabilities', 'Asks what the client can answer', (context) => {
    const { elicitation, sampling, roots } = context.client.capabilities;
    return Promise.all([
      elicitation ? greet(context) : 'No elicitation',
      sampling ? askCapital(context) : 'No sampling',
      roots ? askRoots(context) : 'No roots',
    ]);
  });

  server.tool('test_sampling', {
    description: 'Passes a prompt to the model',
    input: z.object({ prompt: z.string() }),
    call: async ({ prompt }, context) =>
      `LLM response: ${await askModel(context, 'answer', prompt)}`,
  });
}
