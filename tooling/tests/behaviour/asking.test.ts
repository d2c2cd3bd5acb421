import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { accept, form, ROOTS, SAMPLE, SAMPLING } from './questions.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { gate } from './waiting.fixture.ts';

const READ = ['resources/read', { uri: 'ask://a' }];
const shouting = { elicitation: ({ message }) => accept(message.toUpperCase()) };

everywhere(({ start, isModern }) => {
  async function setUp(read, answers, options?) {
    const stage = await start(options);
    stage.server.resource(
      'ask://a',
      resource({ cache: { ttlMs: 60_000 }, read: (_, context) => read(context) }),
    );
    return { ...stage, ann: await stage.connect('ann', answers) };
  }

  test('one handler elicits, samples and asks for roots, in turn', async () => {
    const asked = [];
    const answering = (answer) => (question) => asked.push(question) && answer;
    const { ann } = await setUp(
      async ({ elicit, sample, roots }) =>
        JSON.stringify([
          await elicit('who', form('Who?')),
          await sample('hello', SAMPLING),
          await roots(),
        ]),
      {
        elicitation: answering(accept('Ann', { ratio: 0.5 })),
        sampling: answering(SAMPLE),
        roots: answering(ROOTS),
      },
    );
    const { result } = await ann.ask(...READ);

    expect(JSON.parse(result.contents[0].text)).toEqual([
      accept('Ann', { ratio: 0.5 }),
      SAMPLE,
      ROOTS,
    ]);
    expect(asked).toHaveLength(3);
    expect(asked.slice(0, 2)).toMatchObject([form('Who?'), SAMPLING]);
    if (isModern) expect(result.ttlMs).toBe(0);
  });

  test('asks made together go out together', async () => {
    const allAsked = gate();
    let waiting = 0;
    const together = (answer) => async () => {
      if (++waiting === 3) allAsked.open();
      await allAsked.opened;
      return answer;
    };
    const { ann } = await setUp(
      async ({ elicit, sample, roots }) =>
        JSON.stringify(
          await Promise.all([elicit('who', form('Who?')), sample('hello', SAMPLING), roots()]),
        ),
      {
        elicitation: together({ action: 'decline' }),
        sampling: together(SAMPLE),
        roots: together(ROOTS),
      },
    );
    expect(JSON.parse(await ann.read('ask://a'))).toEqual([{ action: 'decline' }, SAMPLE, ROOTS]);
  });

  test('tools, prompts and the resources that they embed ask in the same way', async () => {
    const name = async ({ elicit }, key: string) => (await elicit(key, form(key))).content.name;
    const { server, connect } = await start();
    server
      .resource('ask://a', resource({ read: (_, context) => name(context, 'inner') }))
      .tool('ask', {
        call: async (_, context) => [await name(context, 'tool'), await context.embed('ask://a')],
      })
      .prompt('ask', { get: (_, context) => name(context, 'prompt') });
    const { client } = await connect('ann', shouting);

    expect((await client.callTool({ name: 'ask' })).content).toMatchObject([
      { text: 'TOOL' },
      { resource: { text: 'INNER' } },
    ]);
    expect((await client.getPrompt({ name: 'ask' })).messages).toMatchObject([
      { content: { text: 'PROMPT' } },
    ]);
  });

  test('a handler that catches everything still gets its answer', async () => {
    const { ann } = await setUp(
      ({ elicit }) =>
        elicit('who', form('who')).then(
          ({ content }) => content.name,
          () => 'Nobody',
        ),
      shouting,
    );
    expect(await ann.read('ask://a')).toBe('WHO');
  });

  test('a handler that falls back on another question still reaches its finally block', async () => {
    const runs = { begun: 0, ended: 0 };
    const { ann } = await setUp(async ({ elicit }) => {
      runs.begun++;
      try {
        const fallback = () => elicit('else', form('else'));
        return (await elicit('who', form('who')).catch(fallback)).content.name;
      } finally {
        runs.ended++;
      }
    }, shouting);

    expect(await ann.read('ask://a')).toBe('WHO');
    expect(runs).toEqual(isModern ? { begun: 2, ended: 2 } : { begun: 1, ended: 1 });
  });

  test.each([
    ['in the same words', () => 'Password?'],
    ['in other words', (attempt) => `Password, attempt ${attempt}?`],
  ])('a handler can ask again under one key, %s', async (_, wording) => {
    const guesses = ['cat', 'dog', 'sesame'];
    const { ann } = await setUp(
      async ({ elicit }) => {
        for (let attempt = 1; attempt < 10; attempt++) {
          const { content } = await elicit('password', form(wording(attempt)));
          if (content.name === 'sesame') return `In at attempt ${attempt}`;
        }
        return 'Locked out';
      },
      { elicitation: () => accept(guesses.shift()) },
    );
    expect(await ann.read('ask://a')).toBe('In at attempt 3');
  });

  test('an answer that does not fit the form never reaches the handler', async () => {
    const answers = [accept(7), accept('Ann', { ratio: 2 }), { action: 'accept' }];
    const { ann } = await setUp(
      async ({ elicit }) => JSON.stringify(await elicit('who', form('Who?'))),
      {
        elicitation: () => answers.shift(),
      },
    );
    for (const field of ['name', 'ratio', 'name']) {
      expect((await ann.ask(...READ)).error).toMatchObject({
        code: -32602,
        message: expect.stringContaining(field),
      });
    }
  });

  test('a client is never asked what it did not declare', async () => {
    const asks = {
      elicitation: ({ elicit }) => elicit('who', form('Who?')),
      sampling: ({ sample }) => sample('hello', SAMPLING),
      roots: ({ roots }) => roots(),
    };
    const { server, connect } = await start();
    server.resource('ask://{what}', resource({ read: ({ what }, context) => asks[what](context) }));
    server.tool('ask', { call: (_, context) => asks.roots(context) });
    const ann = await connect();

    for (const capability of Object.keys(asks)) {
      const { error } = await ann.ask('resources/read', { uri: `ask://${capability}` });
      expect(error.message).toContain(capability);
      if (isModern)
        expect(error).toMatchObject({
          code: -32021,
          data: { requiredCapabilities: { [capability]: {} } },
        });
    }
    expect(await ann.ask('tools/call', { name: 'ask' })).toMatchObject(
      isModern ? { error: { code: -32021 } } : { result: { isError: true } },
    );
    expect(ann.wire.received.filter(({ method, id }) => method && id !== undefined)).toEqual([]);
  });

  if (isModern) return;

  test('a question that is not answered in time fails, and is withdrawn', async () => {
    const { ann } = await setUp(
      ({ roots }) => roots(),
      { roots: () => gate().opened },
      { timeouts: { answerMs: 10 } },
    );
    expect((await ann.ask(...READ)).error.message).toMatch(/did not answer/);
    const question = ann.wire.received.find(({ method }) => method === 'roots/list');
    expect(ann.wire.paramsOf('notifications/cancelled')).toMatchObject([
      { requestId: question.id },
    ]);
  });

  test('a question is withdrawn when the request that asked is cancelled', async () => {
    const cancelling = new AbortController();
    const { ann } = await setUp(({ roots }) => roots(), {
      roots() {
        cancelling.abort();
        return gate().opened;
      },
    });
    ann.client.readResource({ uri: 'ask://a' }, { signal: cancelling.signal }).catch(() => {});
    await ann.wire.until(() => ann.wire.paramsOf('notifications/cancelled').length > 0);

    const question = ann.wire.received.find(({ method }) => method === 'roots/list');
    expect(ann.wire.paramsOf('notifications/cancelled')).toMatchObject([
      { requestId: question.id },
    ]);
  });

  test('a handler can catch the error that a client answers with', async () => {
    const { ann } = await setUp(({ roots }) => roots().catch(({ message }) => message), {
      roots: () => Promise.reject(new Error('No workspace is open')),
    });
    expect(await ann.read('ask://a')).toContain('No workspace is open');
  });

  test('a question fails when its client vanishes', async () => {
    const failure = gate<Error>();
    const { ann } = await setUp(({ roots }) => roots().catch(failure.open), {
      roots() {
        ann.vanish();
        return gate().opened;
      },
    });
    ann.read('ask://a').catch(() => {});
    expect(await failure.opened).toBeInstanceOf(Error);
  });
});
