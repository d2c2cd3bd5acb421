import type {
  ElicitRequestFormParams,
  ElicitResult,
  InputRequiredResult,
} from '@mcp-resources/protocol';
import { type Params, type RequestOptions, request } from './client.ts';
import { controlFor } from './controls.ts';
import { find, make, messageOf } from './dom.ts';
import { pause } from './timing.ts';

export interface AskingOptions extends RequestOptions {
  /** Puts a question's form on the page. */
  onQuestion(form: HTMLFormElement): void;
}

/** Makes a request, and makes it again with the user's answers for as long as the server asks. */
export async function requestAsking<Result>(
  method: string,
  params: Params,
  options: AskingOptions,
): Promise<Result> {
  let answers: Params = {};
  for (;;) {
    let result: InputRequiredResult;
    try {
      result = await request(method, { ...params, ...answers }, options);
    } catch (error) {
      // A server that has restarted knows nothing of the question, and has to ask it again.
      if (!('requestState' in answers && messageOf(error).includes('requestState'))) throw error;
      answers = {};
      continue;
    }
    if (result.resultType !== 'input_required') return result as Result;

    const { inputRequests, requestState } = result;
    const responses = new Map<string, ElicitResult>();
    for (const [key, { params }] of Object.entries(inputRequests ?? {})) {
      // Forms are all that the page declares, so they are all that it is asked for.
      responses.set(key, await ask(params as ElicitRequestFormParams, options));
    }
    // With no question, the server only wants to be asked again.
    if (responses.size === 0) await pause(500);
    answers = { inputResponses: Object.fromEntries(responses), requestState };
  }
}

function ask(
  { message, requestedSchema: { properties, required = [] } }: ElicitRequestFormParams,
  { signal, onQuestion }: AskingOptions,
): Promise<ElicitResult> {
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    ...controlFor(schema, required.includes(name)),
  }));
  const decline = make('button', { type: 'button', className: 'quiet' }, 'Decline');
  const cancel = make('button', { type: 'button', className: 'quiet' }, 'Cancel');
  const form = make(
    'form',
    { className: 'card', ariaLabel: 'Question' },
    make('small', {}, `${find('server', HTMLElement).textContent} asks`),
    make('h3', {}, message),
    ...fields.map(({ name, schema: { title = name, description = '' }, element }) =>
      make('label', { className: 'field' }, title, element, make('small', {}, description)),
    ),
    make('div', { className: 'buttons' }, make('button', {}, 'Accept'), decline, cancel),
  );

  return new Promise((resolve, reject) => {
    const answer = (result: ElicitResult) => {
      // The focus would be lost with the form, and the keyboard sent to the top of the page.
      form.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
      form.inert = true;
      resolve(result);
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      const given = fields.map(({ name, value }) => [name, value()]);
      answer({ action: 'accept', content: Object.fromEntries(given) });
    };
    decline.onclick = () => answer({ action: 'decline' });
    cancel.onclick = () => answer({ action: 'cancel' });
    signal?.addEventListener('abort', () => reject(signal.reason));
    onQuestion(form);
  });
}
