import { expect, test } from 'vitest';
import { looksSecret } from './patterns.ts';

const SECRET = `password password_hash passwordHash PasswordHash PASSWORDHASH PassWord password2 pass-word
  encrypted_password password_digest passwd pwd user_pwd pass user_pass passphrase salt
  token tokens api_token apiToken accesstoken refresh_token_hash TokenDigest token_value
  secret totp_secret clientSecret secret_key secrets credentials otp totp_seed recovery_codes
  api_key apiKey APIKey apikey private_key privateKeyPem signing_key ssh_key key_hash
  pw_hash hashed_pw pwdhash userpwd smtp_pass privatekeypem refreshtokenencrypted clientsecretenc`;

const ORDINARY = `id name key sort_key public_key foreign_key keyword monkey token_count token_type tokenId
  tokenizer secretary secret_name passport passenger boarding_pass bypass compass basalt hash
  password_changed_at access_key_id session_id author tokenid tokentype value upward access_keywords`;

const isHidden = (name: string) => looksSecret({ name, kind: 'text' }, 'users');

test('names say password, secret, token or key material, in any case and word style', () => {
  expect([...SECRET.split(/\s+/), 'API Key'].filter((name) => !isHidden(name))).toEqual([]);
  expect(ORDINARY.split(/\s+/).filter(isHidden)).toEqual([]);
});

test('no boolean, date or number is a secret', () => {
  for (const kind of ['boolean', 'time', 'integer', 'number'] as const)
    expect(looksSecret({ name: 'api_token', kind }, 'users')).toBe(false);
  expect(looksSecret({ name: 'api_token', kind: 'other' }, 'users')).toBe(true);
});

test.each([
  ['authtoken_token', 'key', true],
  ['ApiKeys', 'Key', true],
  ['secrets', 'value', true],
  ['secrets', 'owner', false],
  ['settings', 'key', false],
  ['settings', 'value', false],
])('a bare name goes by its table: %s.%s', (table, name, isSecret) => {
  expect(looksSecret({ name, kind: 'text' }, table)).toBe(isSecret);
});
