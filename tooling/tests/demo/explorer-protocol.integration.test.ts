import { InsufficientScopeError, RateLimitError } from '@mcp-resources/server';
import { afterAll, expect, test } from 'vitest';
import { closeBrowser, explore, fixed, newServer, serve } from './browser.fixture.ts';

afterAll(closeBrowser);

const teaServer = (options = {}) =>
  newServer(options).resource('x://tea', fixed('Tea', 'text/plain', 'Sencha'));

/** Answers one method in place of the server, as a gateway or another implementation might. */
const intercept = (page, method, answer) =>
  page.route('**/mcp', (route) => {
    const request = route.request().postDataJSON();
    return request.method === method ? route.fulfill(answer(request)) : route.fallback();
  });

const result = (id, fields) => ({ json: { jsonrpc: '2.0', id, result: fields } });

test('a question names the server that asks, and may be cancelled', async () => {
  const question = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  const read = async (_params, { elicit }) => `Action: ${(await elicit('sure', question)).action}`;
  const url = await serve(newServer().resource('x://ask', { name: 'Ask', read }));
  const { button, shows } = await explore(`${url}#uri=x://ask`);

  await shows('shop asks');
  await button('Cancel').click();
  await shows('Action: cancel');
});

test('asks for a token at a 401 to any request, though discovery is open to all', async () => {
  const { page, entry, sees } = await explore(await serve(teaServer()));
  await intercept(page, 'resources/read', () => ({ status: 401 }));
  await entry('Tea').click();
  await sees('This server needs a token');
  expect(await page.getByText('Connected').isVisible()).toBe(false);
});

test('a read that needs another scope says which, and keeps the token', async () => {
  const authenticate = (token) => ({ subject: token, scopes: [] });
  const server = teaServer({ authenticate }).resource('x://safe', {
    name: 'Safe',
    read: () => Promise.reject(new InsufficientScopeError(['admin'])),
  });
  const { page, entry, shows } = await explore(`${await serve(server)}#uri=x://safe`);
  await page.getByLabel('Token').fill('ana');
  await page.keyboard.press('Enter');

  await shows('The token must grant: admin');
  await entry('Tea').check();
  await shows('Sencha');
});

test('a result of an unknown type is an error', async () => {
  const { page, entry, shows } = await explore(await serve(teaServer()));
  await intercept(page, 'resources/read', ({ id }) =>
    result(id, { resultType: 'task', contents: [] }),
  );
  await entry('Tea').check();
  await shows('unknown type, "task"');
});

test('an empty cursor goes on, and a null one ends the list', async () => {
  const { page, sees } = await explore(await serve(teaServer()));
  await intercept(page, 'resources/list', ({ id, params: { cursor } }) =>
    result(id, {
      resources: [{ uri: `x://${cursor === '' ? 'second' : 'first'}`, name: 'Row' }],
      nextCursor: cursor === '' ? null : '',
    }),
  );
  await page.reload();
  await sees(/^2 resources$/);
});

test('a list that meets a rate limit goes on by itself', async () => {
  let isLimited = true;
  const server = teaServer().use((request, next) => {
    if (isLimited && request.method === 'resources/list')
      throw new RateLimitError({ retryAfterMs: 1 });
    return next();
  });
  const { page, entry, sees } = await explore(await serve(server));
  // Without a stream of changes, whose opening would also list again.
  await intercept(page, 'subscriptions/listen', () => ({ status: 400 }));
  await page.reload();
  await sees('-31001');
  isLimited = false;
  await entry('Tea').waitFor();
});

test('an acknowledgment with an empty list of URIs is a refusal', async () => {
  const { page, toggle, sees } = await explore(`${await serve(teaServer())}#uri=x://tea`);
  const acknowledgment = {
    jsonrpc: '2.0',
    method: 'notifications/subscriptions/acknowledged',
    params: { notifications: { resourceSubscriptions: [] } },
  };
  await intercept(page, 'subscriptions/listen', () => ({
    contentType: 'text/event-stream',
    body: `data: ${JSON.stringify(acknowledgment)}\n\n`,
  }));
  await toggle.click();
  await sees('The server refused the subscription');
});

test('completes only where the server can, after a pause, with the other values', async () => {
  const template = fixed('Blend', 'text/plain', 'Blended');
  const place = '#template=x://{tea}/{size}&var.tea=assam';
  const plain = await serve(newServer().resource('x://{tea}/{size}', template));
  const completing = await serve(
    newServer().resource('x://{tea}/{size}', { ...template, complete: { size: ['large'] } }),
  );
  const { page, field, shows } = await explore(plain + place);
  const asked = [];
  page.on('request', (request) => {
    if (request.headers()['mcp-method'] === 'completion/complete')
      asked.push(request.postDataJSON().params);
  });
  await page.clock.install();
  const type = async () => {
    await field('size').evaluate((input) => {
      for (const value of ['l', 'la', 'lar']) {
        input.value = value;
        input.dispatchEvent(new Event('input'));
      }
    });
    await page.clock.runFor(200);
  };

  await type();
  await page.getByRole('button', { name: 'Read' }).click();
  await shows('Blended');
  await page.goto(completing + place);
  await type();
  await page.locator('option[value=large]').waitFor({ state: 'attached' });
  expect(asked.map(({ argument, context }) => [argument.value, context.arguments])).toEqual([
    ['lar', { tea: 'assam' }],
  ]);
});

test("a search tool of the server's own gets its headers, and all its text is shown", async () => {
  const server = newServer().tool('search_resources', {
    description: 'Searches',
    input: {
      type: 'object',
      properties: { query: { type: 'string', 'x-mcp-header': 'Query' } },
    },
    call: ({ query }) => JSON.stringify({ found: query }),
  });
  const { button, sees } = await explore(`${await serve(server)}#search=thé`);
  await sees('{"found":"thé"}');
  expect(await button('More results').count()).toBe(0);
});

test('a list starts over when its cursor is refused', async () => {
  const { page, sees } = await explore(await serve(teaServer()));
  let starts = 0;
  await intercept(page, 'subscriptions/listen', () => ({ status: 400 }));
  await intercept(page, 'resources/list', ({ id, params: { cursor } }) => {
    if (cursor === '1')
      return { json: { jsonrpc: '2.0', id, error: { code: -32602, message: 'Invalid cursor' } } };
    const resources = [{ uri: `x://page${cursor ?? ''}`, name: 'Row' }];
    return result(id, { resources, nextCursor: cursor ? undefined : `${++starts}` });
  });
  await page.reload();
  await sees(/^2 resources$/);
});

test('a page of a list that hangs is asked for again', async () => {
  let hangs = true;
  const server = teaServer().use((request, next) => {
    if (!hangs || request.method !== 'resources/list') return next();
    hangs = false;
    return new Promise(() => {});
  });
  const { entry } = await explore(await serve(server));
  await entry('Tea').waitFor({ timeout: 60_000 });
});

test('a tool whose header cannot be sent is left out', async () => {
  const { page, sees } = await explore(await serve(teaServer({ resourceTools: {} })));
  const tool = (name, header) => ({
    name,
    inputSchema: { type: 'object', properties: { a: { type: 'string', 'x-mcp-header': header } } },
  });
  await intercept(page, 'tools/list', ({ id }) =>
    result(id, { tools: [tool('sound_tool', 'Region'), tool('odd_tool', 'two words')] }),
  );
  await page.reload();
  await sees('sound_tool');
  expect(await page.getByText('odd_tool').count()).toBe(0);
});

test('the cancellation that ends a stream is no update', async () => {
  const { page, toggle } = await explore(`${await serve(teaServer())}#uri=x://tea`);
  const events = [
    ['subscriptions/acknowledged', { notifications: { resourceSubscriptions: ['x://tea'] } }],
    ['cancelled', { requestId: 1 }],
  ].map(([name, params]) => ({ jsonrpc: '2.0', method: `notifications/${name}`, params }));
  let streams = 0;
  await intercept(page, 'subscriptions/listen', ({ params }) => {
    if (params.notifications.resourceSubscriptions) streams++;
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
    return { contentType: 'text/event-stream', body };
  });
  await page.locator('#updates').evaluate((updates) => {
    globalThis.said = [];
    const note = () => globalThis.said.push(updates.textContent);
    new MutationObserver(note).observe(updates, {
      childList: true,
      characterData: true,
      subtree: true,
    });
  });
  await toggle.click();
  await expect.poll(() => streams, { timeout: 20_000 }).toBeGreaterThan(1);
  expect(await page.evaluate(() => globalThis.said.join())).not.toContain('1 update');
});
