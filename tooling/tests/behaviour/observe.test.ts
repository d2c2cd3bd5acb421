import { InsufficientScopeError, RateLimitError } from '@mcp-resources/server';
import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { eventually, gate } from './waiting.fixture.ts';

const failing = (error) => resource({ read: () => Promise.reject(error) });

everywhere(({ start }) => {
  test('each request is observed once, with how it ended', async () => {
    const { server, connect, takeErrors } = await start({ limits: { uriLength: 100 } });
    const [broken, begun] = [new Error('Broken'), gate()];
    const hang = () => {
      begun.open();
      return gate().opened;
    };
    server
      .resource('doc://{id}', resource({ allowInstance: ({ params }) => params.id !== 'secret' }))
      .resource('busy://a', failing(new RateLimitError({ retryAfterMs: 2000 })))
      .resource('scoped://a', failing(new InsufficientScopeError(['more'])))
      .resource('broken://a', failing(broken))
      .resource('slow://a', resource({ timeoutMs: 1, read: () => gate().opened }))
      .resource('endless://a', resource({ read: hang }));
    const ann = await connect();
    const events = [];
    server.observe((event) => events.push(event));

    const expected = [
      ['doc://a', 'ok', 'doc://{id}'],
      ['doc://secret', 'denied', 'doc://{id}'],
      ['none://a', 'not-found', undefined],
      ['doc://..', 'invalid', 'doc://{id}'],
      [`none://${'a'.repeat(100)}`, 'invalid', undefined],
      ['busy://a', 'refused', 'busy://a'],
      ['scoped://a', 'denied', 'scoped://a'],
      ['broken://a', 'error', 'broken://a'],
      ['slow://a', 'timeout', 'slow://a'],
    ];
    for (const [uri] of expected) await ann.read(uri).catch(() => {});
    const controller = new AbortController();
    ann.read('endless://a', { signal: controller.signal }).catch(() => {});
    await begun.opened;
    expect(server.status().requestsInFlight).toBe(1);
    controller.abort();
    expected.push(['endless://a', 'cancelled', 'endless://a']);

    await eventually(() =>
      expect(events.map(({ uri, outcome, template }) => [uri, outcome, template])).toEqual(
        expected,
      ),
    );
    for (const event of events) {
      expect(event).toMatchObject({ type: 'request', method: 'resources/read' });
      expect([event.auth.subject, event.durationMs >= 0]).toEqual(['ann', true]);
    }
    expect(events.find(({ outcome }) => outcome === 'error').error).toBe(broken);
    expect(takeErrors()).toEqual(['Broken']);
  });
});
