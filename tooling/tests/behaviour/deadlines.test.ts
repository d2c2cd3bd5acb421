import { ErrorCode } from '@mcp-resources/server';
import { expect, test } from 'vitest';
import { resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { gate } from './waiting.fixture.ts';

const timedOut = (option: string) => ({
  error: { code: ErrorCode.Timeout, message: expect.stringContaining(`ms (${option})`) },
});

/** Registers one of each kind of handler. They never return, and note why they were aborted. */
function addHanging(server, options = {}) {
  const reasons: string[] = [];
  const hang = (...args) => {
    const { signal } = args.at(-1);
    signal.addEventListener('abort', () => reasons.push(signal.reason.name));
    return gate().opened;
  };
  server
    .resource(
      'slow://{id}',
      resource({ ...options, read: hang, list: hang, complete: { id: hang } }),
    )
    .tool('slow', { ...options, call: hang })
    .prompt('slow', { ...options, arguments: [{ name: 'id' }], complete: { id: hang }, get: hang })
    .extension('com.example/slow', { methods: { 'slow/get': { ...options, call: hang } } });
  return reasons;
}

const argument = { name: 'id', value: '' };
const REQUESTS = [
  ['resources/read', { uri: 'slow://a' }],
  ['resources/list', {}],
  ['completion/complete', { ref: { type: 'ref/resource', uri: 'slow://{id}' }, argument }],
  ['completion/complete', { ref: { type: 'ref/prompt', name: 'slow' }, argument }],
  ['tools/call', { name: 'slow' }],
  ['prompts/get', { name: 'slow' }],
  ['slow/get', {}],
];

everywhere((kit) => {
  test.each([
    ['timeouts.requestMs', { timeouts: { requestMs: 10 } }, {}],
    ['timeoutMs', { timeouts: { requestMs: 60_000 } }, { timeoutMs: 10 }],
  ])('%s ends every kind of handler', async (option, options, own) => {
    const { server, connect } = await kit.start(options);
    const reasons = addHanging(server, own);
    const ann = await connect();
    for (const [method, params] of REQUESTS)
      expect(await ann.ask(method, params), method).toMatchObject(timedOut(option));
    expect(reasons).toEqual(REQUESTS.map(() => 'TimeoutError'));
    expect(server.status().requestsInFlight).toBe(0);
  });

  test("a longer timeoutMs and a stream outlast the server's deadline", async () => {
    const { server, join } = await startLive(kit, { timeouts: { requestMs: 10 } });
    const [begun, release] = [gate(), gate()];
    const read = () => {
      begun.open();
      return release.opened;
    };
    addHanging(server.resource('long://a', resource({ timeoutMs: 60_000, read })));
    const [ann, bob] = [await join('ann'), await join('bob')];
    await ann.subscribe('long://a');
    const reading = ann.read('long://a');
    await begun.opened;

    expect(await bob.ask(...REQUESTS[0])).toMatchObject(timedOut('timeouts.requestMs'));
    release.open('In time');
    expect(await reading).toBe('In time');
    await server.notifyUpdated('long://a');
    expect(await ann.heard()).toEqual(['long://a']);
  });
});
