import type { Context } from '@mcp-resources/server';

/** Asks the user for one required value. Gives `undefined` if they decline. */
export async function askUser(
  { elicit }: Context,
  key: string,
  message: string,
  field: string,
  schema: { type: 'string' } | { type: 'boolean' } = { type: 'string' },
): Promise<unknown> {
  const { content } = await elicit(key, {
    message,
    requestedSchema: { type: 'object', properties: { [field]: schema }, required: [field] },
  });
  return content?.[field];
}

/** Asks the client's model, and gives the text of its answer. */
export async function askModel(
  { sample }: Context,
  key: string,
  text: string,
  maxTokens = 100,
): Promise<string> {
  const { content } = await sample(key, {
    messages: [{ role: 'user', content: { type: 'text', text } }],
    maxTokens,
  });
  return [content]
    .flat()
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('');
}

/** Asks for the client's roots, and gives their URIs as one line. */
export async function askRoots(context: Context): Promise<string> {
  const { roots } = await context.roots('client_roots');
  return `Roots: ${roots.map(({ uri }) => uri).join(', ')}`;
}
