import type {
  ClientCapabilities,
  CreateMessageRequestParams,
  ElicitRequestParams,
} from '../index.ts';
import { dropNulls } from './json.ts';

/** Something that a server asks of its client. */
export type Question =
  | { readonly method: 'elicitation/create'; readonly params: ElicitRequestParams }
  | { readonly method: 'sampling/createMessage'; readonly params: CreateMessageRequestParams }
  | { readonly method: 'roots/list'; readonly params: Record<string, never> };

type Issues = readonly { readonly message: string; readonly path: readonly PropertyKey[] }[];

/** What is wrong with a question, if anything. This loads the schemas. */
export async function questionIssues({ method, params }: Question): Promise<Issues | undefined> {
  const { QUESTION_SCHEMAS } = await import('./question-schemas.ts');
  return QUESTION_SCHEMAS[method].params.safeParse(params).error?.issues;
}

/** The same, for the answer to a question. Its nulls are dropped. */
export async function answerIssues(
  { method }: Question,
  answer: unknown,
): Promise<Issues | undefined> {
  dropNulls(answer);
  if (method === 'elicitation/create') dropNulls(Object(answer).content);
  if (method === 'roots/list') for (const root of [Object(answer).roots].flat()) dropNulls(root);
  const { QUESTION_SCHEMAS } = await import('./question-schemas.ts');
  return QUESTION_SCHEMAS[method].result.safeParse(answer).error?.issues;
}

/** What a client would have to declare to be asked this, if it has not. */
export function missingCapability(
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
