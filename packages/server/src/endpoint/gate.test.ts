import { describe, expect, test } from 'vitest';
import { InsufficientScopeError } from '../index.ts';
import { ResourceServer } from '../resource-server.ts';
import { createGate } from './gate.ts';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
const alice = { subject: 'alice', scopes: [] };

function gateWith(options = {}, authenticate = undefined, onError = undefined) {
  const server = new ResourceServer({ name: 'test', version: '1.0.0', authenticate, onError });
  return createGate(server.endpoint, options);
}

describe('hosts', () => {
  test.each([
    [undefined, ['localhost', 'LOCALHOST:80', '127.0.0.1:3000', '127.9.9.9', '[::1]:1'], []],
    [
      undefined,
      [],
      [undefined, '', 'localhost.example', '127.0.0.1.example', 'localhost@a.example'],
    ],
    [undefined, [], ['0.0.0.0', 'localhost:80, a.example', 'localhost\n', 'notlocalhost']],
    [['a.example'], ['a.example', 'A.example:8443', 'localhost'], ['b.a.example', 'aXexample']],
    [[' A.Example:8080 '], ['a.example:8080'], ['a.example', 'a.example:80800']],
    [['a.example:443'], ['a.example', 'a.example:443'], ['a.example:80']],
    [['*.a.example'], ['b.a.example', 'c.b.a.example:1'], ['a.example', 'ba.example']],
    [['münchen.example', '[FD00:0::1]'], ['xn--mnchen-3ya.example', '[fd00::1]:1'], []],
    [['*'], ['a.example', '10.0.0.1:80', '[fd00::1]'], ['', 'a"b', 'a/b']],
  ])('%j admits %j and refuses %j', (allowedHosts, admitted, refused) => {
    const gate = gateWith({ allowedHosts });
    expect([...admitted, ...refused].filter((host) => !gate.checkSource(host))).toEqual(admitted);
  });

  test.each([
    [['https://a.example']],
    [['a.example/mcp']],
    [['']],
    [['a*.example']],
    ['a.example'],
  ])('%j is an error', (allowedHosts) =>
    expect(() => gateWith({ allowedHosts })).toThrow('allowedHosts'),
  );
});

describe('origins', () => {
  test.each([
    [undefined, [undefined, 'http://localhost'], ['http://localhost:5173', 'http://127.0.0.1']],
    [undefined, [], ['null', '', 'http://localhost.example', 'localhost', 'file://']],
    [[], [undefined], ['http://localhost', '']],
    [['HTTPS://A.example:443/'], ['https://a.example', 'http://localhost'], ['http://a.example']],
    [['https://a.example'], [], ['https://a.example:8443', 'https://a.example.net']],
    [['https://*.a.example'], ['https://b.a.example'], ['https://a.example', 'https://ba.example']],
    [['http://localhost:*'], ['http://localhost', 'http://localhost:1'], ['https://localhost:1']],
    [['chrome-extension://abc'], ['chrome-extension://abc'], ['chrome-extension://abd']],
    [['*'], ['https://a.example', 'null'], []],
  ])('%j admits %j and refuses %j', (allowedOrigins, admitted, refused) => {
    const gate = gateWith({ allowedOrigins });
    const passes = (origin) => !gate.checkSource('localhost', origin);
    expect([...admitted, ...refused].filter(passes)).toEqual(admitted);
  });

  test.each([
    [[], 'LocalHost:3000', 'http://localhost:3000', true],
    [[], '[::1]:3000', 'https://[::1]:3000', true],
    [[], 'localhost:3000', 'http://localhost:3001', false],
    [[], 'localhost:99999', 'http://localhost:99999', false],
    [['a.example'], 'a.example:443', 'https://a.example', true],
    [['a.example'], 'a.example:443', 'http://a.example', false],
    [['*.example'], 'a.example', 'https://b.example', false],
    [['*'], 'a.example', 'https://a.example', false],
    [['*', 'a.example'], 'a.example', 'https://a.example', true],
  ])(
    'by default, with the hosts %j, %s admits %s: %s',
    (allowedHosts, host, origin, isAdmitted) => {
      expect(gateWith({ allowedHosts }).checkSource(host, origin)).toEqual(
        isAdmitted ? undefined : { status: 403, body: expect.stringContaining('allowedOrigins') },
      );
    },
  );

  test.each(['a.example', 'https://a.example/app', 'null'])('%s is an error', (origin) => {
    expect(() => gateWith({ allowedOrigins: [origin] })).toThrow('allowedOrigins');
  });
});

describe('tokens', () => {
  const identify = (authenticate, header = 'Bearer t', onError = undefined) =>
    gateWith({}, authenticate, onError).identify(header, 'localhost', '/mcp');

  test('are not looked at without authenticate', async () => {
    expect(await identify(undefined)).toEqual({});
  });

  test.each(['Bearer t', 'bearer  t'])('are read from "%s"', async (header) => {
    expect(await identify((token) => token === 't' && alice, header)).toMatchObject({
      auth: alice,
    });
  });

  test.each(['', 'Bearer', 'Basic t', 'Bearer a b'])('are missing from "%s"', async (header) => {
    expect(await identify(() => alice, header)).toMatchObject({
      status: 401,
      challenge: `Bearer resource_metadata="http://localhost${WELL_KNOWN}/mcp"`,
    });
  });

  test.each([undefined, null, false, { ...alice, expiresAt: 1 }, { ...alice, expiresAt: 'soon' }])(
    'are invalid when authenticate gives %j',
    async (auth) => {
      const { status, challenge } = await identify(async () => auth);
      expect([status, challenge]).toEqual([401, expect.stringContaining('"invalid_token"')]);
    },
  );

  test.each([true, { scopes: [] }, { subject: '', scopes: [] }, { subject: 'a', scopes: 'ab' }])(
    'admit nobody, with a report, when authenticate gives %j',
    async (auth) => {
      const errors = [];
      const denial = await identify(
        () => auth,
        undefined,
        (error) => errors.push(error.message),
      );
      expect([denial.status, errors]).toEqual([500, [expect.stringContaining('must return')]]);
    },
  );

  test('may grant too little', async () => {
    const denial = await identify(() => Promise.reject(new InsufficientScopeError(['a', 'b'])));
    expect(denial.status).toBe(403);
    expect(denial.challenge).toContain('error="insufficient_scope", scope="a b"');
  });
});

describe('protected-resource metadata', () => {
  const protect = (protectedResource) => gateWith({ protectedResource }, () => alice);

  test('is where the challenge says, and at the root', () => {
    const resource = 'https://a.example/public/mcp';
    const gate = protect({ resource });
    expect(gate.refuseToken('localhost', '/mcp').challenge).toContain(
      `resource_metadata="https://a.example${WELL_KNOWN}/public/mcp"`,
    );
    for (const path of ['', '/mcp', '/public/mcp']) {
      expect(gate.hasMetadata(WELL_KNOWN + path, '/mcp')).toBe(true);
      expect(JSON.parse(gate.metadata('localhost', WELL_KNOWN + path, '/mcp')).resource).toBe(
        resource,
      );
    }
    expect(gate.hasMetadata(`${WELL_KNOWN}/other`, '/mcp')).toBe(false);
  });

  test('takes a host that is not loopback to be behind TLS', () => {
    const metadata = protect().metadata('a.example', `${WELL_KNOWN}/mcp`);
    expect(JSON.parse(metadata).resource).toBe('https://a.example/mcp');
  });

  test("keeps a request's path inside the challenge's quotes", () => {
    const { challenge } = protect().refuseToken('localhost', '/a",scope="b\\');
    expect(challenge).toMatch(/^Bearer error="invalid_token", resource_metadata="[^"\\]*"$/);
  });

  test('does not exist without authenticate', () => {
    expect(gateWith().hasMetadata(WELL_KNOWN)).toBe(false);
    expect(() => gateWith({ protectedResource: {} })).toThrow('authenticate');
    expect(() => protect({ scope: ['a'] })).toThrow('Unknown option protectedResource.scope.');
  });

  test.each([{ resource: '/mcp' }, { authorizationServers: ['id.example'] }, { scopes: ['a b'] }])(
    '%j is an error',
    (described) => expect(() => protect(described)).toThrow(TypeError),
  );
});
