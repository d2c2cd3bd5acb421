import type { ClientCapabilities, ElicitResult } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import {
  answerIssues,
  missingCapability,
  nestsDeeperThan,
  questionIssues,
} from '@mcp-resources/protocol/wire';
import { explain, validator } from '@mcp-resources/schema';
import { invalidParams, RefusedError } from '../../base/errors.ts';
import type { Limits } from '../../base/options.ts';
import type { Question } from '../../dispatch/request.ts';

/** Throws for a question that is malformed, or that the client did not say it can answer. */
export async function checkQuestion(
  key: string,
  question: Question,
  capabilities: ClientCapabilities,
): Promise<void> {
  if (typeof key !== 'string')
    throw new TypeError('The first argument of an ask is its key, a string');
  const issues = await questionIssues(question);
  if (issues) throw new TypeError(`The question "${key}" is malformed: ${explain(issues)}`);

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
  const faults = await answerIssues(question, answer);
  if (faults) throw refuse(explain(faults));

  if (question.method !== 'elicitation/create' || question.params.mode === 'url') return;
  const { action, content = {} } = answer as ElicitResult;
  if (action !== 'accept') return;
  const { issues } = await validator(question.params.requestedSchema)(content);
  if (issues) throw refuse(explain(issues));
}
