import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';

const TEMPLATE = 'repo://{owner}/{name}/{issue}{?view}';

everywhere(({ start }) => {
  async function setUp(complete) {
    const stage = await start();
    stage.server.resource(TEMPLATE, resource({ complete }));
    const ann = await stage.connect('ann');
    const ask = (name: string, value: string, rest?) =>
      ann.ask('completion/complete', {
        ref: { type: 'ref/resource', uri: TEMPLATE },
        argument: { name, value },
        ...rest,
      });
    return {
      ...stage,
      ann,
      ask,
      suggest: async (...typed) => (await ask(...typed)).result.completion,
    };
  }

  test('a variable completes from its list or its function, or to nothing', async () => {
    const { ann, suggest } = await setUp({
      owner: ['acme', 'Ácorn', 'beta'],
      name: async (typed, { params, auth }) => [`${params.owner}-${typed}-${auth.subject}`],
    });
    expect(ann.client.getServerCapabilities().completions).toEqual({});
    expect((await suggest('owner', 'AC')).values).toEqual(['acme', 'Ácorn']);
    expect(
      (await suggest('name', 'w', { context: { arguments: { owner: 'acme' } } })).values,
    ).toEqual(['acme-w-ann']);
    expect((await suggest('view', '')).values).toEqual([]);
  });

  test('at most 100 values are sent, with the number that there are', async () => {
    const { suggest } = await setUp({
      issue: (count) => Array.from({ length: Number(count) }, (_, index) => index),
    });
    const values = Array.from({ length: 100 }, (_, index) => String(index));
    expect(await suggest('issue', '101')).toEqual({ values, total: 101, hasMore: true });
    expect(await suggest('issue', '100')).toEqual({ values, total: 100, hasMore: false });
  });

  test('an unknown template is invalid, and a throw is masked', async () => {
    const { ask, takeErrors } = await setUp({
      owner: () => Promise.reject(new Error('Password hunter2')),
    });
    const unknown = await ask('owner', '', {
      ref: { type: 'ref/resource', uri: 'unknown://{owner}' },
    });
    expect(unknown.error.code).toBe(-32602);
    expect((await ask('owner', '')).error).toEqual({
      code: -32603,
      message: expect.not.stringContaining('hunter2'),
    });
    expect(takeErrors()).toEqual(['Password hunter2']);
  });
});
