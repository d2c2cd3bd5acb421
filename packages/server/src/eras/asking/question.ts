import type { ClientCapabilities, ElicitResult } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { explain, validator } from '@mcp-resources/schema';
import { invalidParams, RefusedError } from '../../base/errors.ts';
import { nestsDeeperThan } from '../../base/json.ts';
import type { Limits } from '../../base/options.ts';
import { dropNulls } from '../../base/params.ts';
import type { Question } from '../../dispatch/request.ts';

/** Throws for a question that is malformed, or that the client did not say it can answer. */
export async function checkQuestion(
  key: string,
  question: Question,
  capabilities: ClientCapabilities,
): Promise<void> {
  const { QUESTION_SCHEMAS } = await import('./schemas.ts');
  if (typeof key !== 'string')
    throw new TypeError('The first argument of an ask is its key, a string');
  const { error } = QUESTION_SCHEMAS[question.method].params.safeParse(question.params);
  if (error) throw new TypeError(`The question "${key}" is malformed: ${explain(error.issues)}`);

  const requiredCapabilities = missingCapability(question, capabilities);
  if (requiredCapabilities) {
    throw new RefusedError(
      'bad-request',
      ErrorCode.MissingRequiredClientCapability,
      `This request needs a capability that the client did not declare: ${JSON.stringify(requiredCapabilities)}`,
      { requiredCapabilities },
    );
  }
}

/** Throws -32602 for an answer that does not fit its question. */
export async function checkAnswer(
  key: string,
  question: Question,
  answer: unknown,
  { nesting }: Limits,
): Promise<void> {
  const refuse = (problem: string) => invalidParams(`Invalid answer to "${key}": ${problem}`);
  if (nestsDeeperThan(answer, nesting))
    throw refuse(`it is nested deeper than limits.nesting of ${nesting}`);

  dropNulls(answer);
  if (question.method === 'elicitation/create') dropNulls(Object(answer).content);
  if (question.method === 'roots/list')
    for (const root of [Object(answer).roots].flat()) dropNulls(root);

  const { QUESTION_SCHEMAS } = await import('./schemas.ts');
  const { error } = QUESTION_SCHEMAS[question.method].result.safeParse(answer);
  if (error) throw refuse(explain(error.issues));

  if (question.method !== 'elicitation/create' || question.params.mode === 'url') return;
  const { action, content = {} } = answer as ElicitResult;
  if (action !== 'accept') return;
  const { issues } = await validator(question.params.requestedSchema)(content);
  if (issues) throw refuse(explain(issues));
}

function missingCapability(
  question: Question,
  { elicitation, sampling, roots }: ClientCapabilities,
): ClientCapabilities | undefined {
  switch (question.method) {
    case 'roots/list':
      return roots ? undefined : { roots: {} };
    case 'sampling/createMessage':
      if (question.params.tools || question.params.toolChoice) {
        return sampling?.tools ? undefined : { sampling: { tools: {} } };
      }
      return sampling ? undefined : { sampling: {} };
    case 'elicitation/create':
      if (question.params.mode === 'url') {
        return elicitation?.url ? undefined : { elicitation: { url: {} } };
      }
      if (!elicitation) return { elicitation: {} };
      // A client that names no mode takes forms.
      return elicitation.form || !elicitation.url ? undefined : { elicitation: { form: {} } };
  }
}
