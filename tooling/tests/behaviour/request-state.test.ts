import { memoryBackplane } from '@mcp-resources/server/backplane';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resource } from './live.fixture.ts';
import { accept, form, ROOTS, SAMPLE, SAMPLING } from './questions.fixture.ts';
import { MODERN } from './schemas.fixture.ts';
import { startOn } from './suite.fixture.ts';

async function askTwice({ elicit }) {
  const first = await elicit('first', form('First name?'));
  const last = await elicit('last', form('Last name?'));
  return `${first.content.name} ${last.content.name}`;
}

async function setUp(options = {}, handler = askTwice) {
  const { server, connectRaw } = await startOn('memory', options);
  const run = vi.fn((_, context) => handler(context));
  server
    .resource('ask://{id}', resource({ read: run }))
    .tool('ask', { input: { type: 'object' }, call: run })
    .tool('other', { input: { type: 'object' }, call: run })
    .prompt('ask', { arguments: [{ name: 'a' }, { name: 'b' }], get: run });
  const ann = await connectRaw(MODERN, 'ann');
  const read = (params?, peer = ann) => peer.ask('resources/read', { uri: 'ask://a', ...params });

  /** Answers the first question, and gives what a retry needs to finish. */
  async function lastRound(ask = read) {
    const opening = (await ask()).result;
    const { result } = await ask({
      requestState: opening.requestState,
      inputResponses: { first: accept('Ann') },
    });
    return { requestState: result.requestState, inputResponses: { last: accept('Lee') } };
  }
  return { ann, connectRaw, read, lastRound, run };
}

const FINISHED = { result: { resultType: 'complete', contents: [{ text: 'Ann Lee' }] } };
const REFUSED = { error: { code: -32602, message: expect.stringContaining('requestState') } };
const questionsOf = ({ result }) => Object.keys(result.inputRequests);

test('earlier answers travel in the state, where a retry cannot replace them', async () => {
  const { read, lastRound, run } = await setUp();
  const retry = await lastRound();
  retry.inputResponses.first = accept('Eve');
  expect(await read(retry)).toMatchObject(FINISHED);
  expect(run).toHaveBeenCalledTimes(3);
});

test('state with any character changed, added or missing is refused before the handler runs', async () => {
  const { read, lastRound, run } = await setUp();
  const retry = await lastRound();
  const state = retry.requestState;
  const changed = [...state].map(
    (old, at) => state.slice(0, at) + (old === 'B' ? 'C' : 'B') + state.slice(at + 1),
  );
  run.mockClear();

  for (const requestState of [
    ...changed,
    `${state}A`,
    `${state}.`,
    state.slice(0, -1),
    state.slice(1),
    '',
    7,
  ]) {
    expect(await read({ ...retry, requestState }), String(requestState)).toMatchObject(REFUSED);
  }
  expect(run).not.toHaveBeenCalled();
});

test('state expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { read, lastRound } = await setUp({ timeouts: { answerMs: 60_000 } });
  const retry = await lastRound();

  vi.setSystemTime(Date.now() + 59_000);
  expect(await read(retry)).toMatchObject(FINISHED);
  vi.setSystemTime(Date.now() + 2000);
  expect((await read(retry)).error).toMatchObject({
    code: -32602,
    message: expect.stringContaining('expired'),
  });
});

test('state belongs to its subject and its URI, on any connection', async () => {
  const { connectRaw, read, lastRound } = await setUp();
  const retry = await lastRound();
  expect(await read(retry, await connectRaw(MODERN, 'bob'))).toMatchObject(REFUSED);
  expect(await read(retry, await connectRaw(MODERN, null))).toMatchObject(REFUSED);
  expect(await read({ ...retry, uri: 'ask://b' })).toMatchObject(REFUSED);
  expect(await read(retry, await connectRaw(MODERN, 'ann'))).toMatchObject(FINISHED);
});

test('state belongs to its method, name and arguments, in whatever order', async () => {
  const { ann, lastRound } = await setUp();
  const params = { name: 'ask', arguments: { a: '1', b: '2' } };
  const call = (rest?) => ann.ask('tools/call', { ...params, ...rest });
  const retry = await lastRound(call);

  expect(await call({ ...retry, name: 'other' })).toMatchObject(REFUSED);
  expect(await call({ ...retry, arguments: { a: '1', b: '3' } })).toMatchObject(REFUSED);
  expect(await ann.ask('prompts/get', { ...params, ...retry })).toMatchObject(REFUSED);
  expect((await call({ ...retry, arguments: { b: '2', a: '1' } })).result.content).toMatchObject([
    { text: 'Ann Lee' },
  ]);
});

test('the first secret signs, and all verify', async () => {
  const old = await setUp({ stateSecret: 'old' });
  const rotating = await setUp({ stateSecret: ['new', 'old'] });
  const rotated = await setUp({ stateSecret: ['new'] });
  expect(await rotating.read(await old.lastRound())).toMatchObject(FINISHED);
  expect(await rotated.read(await rotating.lastRound())).toMatchObject(FINISHED);
  expect(await rotated.read(await old.lastRound())).toMatchObject(REFUSED);
});

test('by default, only replicas share a secret', async () => {
  const backplane = memoryBackplane();
  const retry = await (await setUp({ backplane })).lastRound();
  expect(await (await setUp({ backplane })).read(retry)).toMatchObject(FINISHED);
  expect(await (await setUp()).read(retry)).toMatchObject(REFUSED);
});

test('a changed question is asked again, whether its answer is new or in the state', async () => {
  let price = 5;
  const { read, lastRound } = await setUp({}, async ({ elicit }) => {
    await elicit('first', form(`Pay ${price}?`));
    await elicit('last', form('Sure?'));
    return 'Paid';
  });
  const { requestState } = (await read()).result;
  const retry = await lastRound();

  price = 500;
  for (const params of [{ requestState, inputResponses: { first: accept('Ann') } }, retry]) {
    expect((await read(params)).result.inputRequests).toEqual({
      first: { method: 'elicitation/create', params: expect.objectContaining(form('Pay 500?')) },
    });
  }
});

test('a missing answer is asked for again, and one not asked for is ignored', async () => {
  const { read } = await setUp({}, async ({ sample, roots }) =>
    JSON.stringify(await Promise.all([sample('constructor', SAMPLING), roots()])),
  );
  const first = await read();
  expect(questionsOf(first).sort()).toEqual(['constructor', 'roots']);

  const second = await read({
    requestState: first.result.requestState,
    inputResponses: { roots: ROOTS, extra: ROOTS },
  });
  expect(questionsOf(second)).toEqual(['constructor']);

  const third = await read({
    requestState: second.result.requestState,
    inputResponses: { constructor: SAMPLE },
  });
  expect(JSON.parse(third.result.contents[0].text)).toEqual([SAMPLE, ROOTS]);
});

test('answers that come with no state are validated and accepted', async () => {
  const { read } = await setUp();
  const answering = (first) => read({ inputResponses: { first, last: accept('Lee') } });
  expect(await answering(accept('Ann'))).toMatchObject(FINISHED);
  for (const answer of [accept(7), { action: 'maybe' }, ROOTS, 'Ann', null]) {
    expect(await answering(answer)).toMatchObject({ error: { code: -32602 } });
  }
});

test('a handler that is waiting for an answer unwinds when its round ends', async () => {
  const signals = [];
  const { read } = await setUp({}, ({ roots, signal }) =>
    roots().finally(() => signals.push(signal)),
  );
  expect(questionsOf(await read())).toEqual(['roots']);
  await vi.waitFor(() => expect(signals).toMatchObject([{ aborted: true }]));
});
