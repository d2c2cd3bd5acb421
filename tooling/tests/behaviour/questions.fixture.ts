export const form = (message: string) => ({
  message,
  requestedSchema: {
    type: 'object',
    properties: { name: { type: 'string' }, ratio: { type: 'number', maximum: 1 } },
    required: ['name'],
  },
});

export const accept = (name: unknown, rest = {}) => ({
  action: 'accept',
  content: { name, ...rest },
});

export const SAMPLING = {
  messages: [{ role: 'user', content: { type: 'text', text: 'Say hello' } }],
  maxTokens: 10,
  temperature: 0.5,
};

export const SAMPLE = {
  role: 'assistant',
  content: { type: 'text', text: 'Hello' },
  model: 'small',
};

export const ROOTS = { roots: [{ uri: 'file:///project', name: 'Project' }] };
