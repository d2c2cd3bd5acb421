import { inspect } from 'node:util';
import * as v1 from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { OAuthError } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { toAuthInfo } from './auth-info.ts';
import { sdkAuthenticator } from './sdk-authenticator.ts';

const info = { clientId: 'app', scopes: ['read'], expiresAt: 4e9 };
const granting = (fields = {}, options?) =>
  sdkAuthenticator(
    { verifyAccessToken: async (token) => ({ token, ...info, ...fields }) },
    options,
  );
const throwing = (error) => sdkAuthenticator({ verifyAccessToken: () => Promise.reject(error) });

test('the subject is the user, and never the OAuth client that users share', async () => {
  expect((await granting({ extra: { sub: 'ann' } })('t')).subject).toBe('ann');
  const subject = ({ extra }) => extra.user;
  expect((await granting({ extra: { user: 'bob' } }, { subject })('t')).subject).toBe('bob');
  const subjects = await Promise.all(
    ['a', 'a', 'b'].map(async (token) => (await granting()(token)).subject),
  );
  expect([new Set(subjects).size, subjects.includes('app')]).toEqual([2, false]);
});

test('handlers get the token, even from a copy of the caller, and logs do not', async () => {
  const auth = await granting()('secret-token');
  expect(toAuthInfo({ ...auth, org: 'acme' })).toEqual({ token: 'secret-token', ...info });
  expect(inspect(auth) + JSON.stringify(auth)).not.toContain('secret-token');
});

test("each SDK's errors keep their meaning", async () => {
  for (const error of [new v1.InvalidTokenError('No'), new OAuthError('invalid_token', 'No')]) {
    expect(await throwing(error)('t')).toBeUndefined();
  }
  for (const error of [
    new v1.InsufficientScopeError('No'),
    new OAuthError('insufficient_scope', 'No'),
  ]) {
    await expect(throwing(error)('t')).rejects.toMatchObject({
      name: 'InsufficientScopeError',
      scopes: [],
    });
  }
  await expect(throwing(new Error('Down'))('t')).rejects.toThrow('Down');
});

test("it makes the checks of the SDKs' requireBearerAuth", async () => {
  expect(await granting({ expiresAt: undefined })('t')).toBeUndefined();
  const requiredScopes = ['read', 'write'];
  await expect(granting({}, { requiredScopes })('t')).rejects.toMatchObject({
    scopes: requiredScopes,
  });

  const issuedFor = (url) =>
    granting({ resource: url && new URL(url) }, { expectedResource: 'https://a.example/mcp' })('t');
  expect(await issuedFor('https://a.example/mcp/#x')).toMatchObject(info);
  expect([await issuedFor('https://b.example/mcp'), await issuedFor(undefined)]).toEqual([
    undefined,
    undefined,
  ]);
});

test('a misspelt option and a wrong verifier are refused', () => {
  expect(() => granting({}, { scopes: [] })).toThrow(/Unknown option scopes/);
  expect(() => sdkAuthenticator(() => {})).toThrow(/verifyAccessToken/);
});
