import { expect, test } from 'vitest';
import { guardedLookup, isPublic } from './guard.ts';

// Nothing here opens a socket.
const SPECIAL = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.0.1 172.31.0.1 192.0.0.8 192.0.2.1
  192.168.0.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::a00:1
  ::ffff:10.0.0.1 64:ff9b::a00:1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fd12::1
  fe80::1 fe80::1%eth0 ff02::1 0x7f.1 name`.split(/\s+/);

test.each(SPECIAL)('%s is not public', (address) => expect(isPublic(address)).toBe(false));

test.each(['11.0.0.1', '172.32.0.1', '100.128.0.1', '2600::1'])('%s is public', (address) =>
  expect(isPublic(address)).toBe(true),
);

function resolve(addresses, all, allowAddress?) {
  const found = addresses.map((address) => ({ address, family: 4 }));
  const lookup = (_name, _options, done) => done(null, found);
  const guarded = guardedLookup(new URL('https://hooks.test'), { lookup, allowAddress });
  return new Promise((settle) =>
    guarded('hooks.test', { all }, (error, given) => settle(error ?? given)),
  );
}

test('a socket is given only the addresses that are admitted', async () => {
  expect(await resolve(['10.0.0.1', '11.0.0.1'], true)).toEqual([
    { address: '11.0.0.1', family: 4 },
  ]);
  expect(await resolve(['10.0.0.1', '11.0.0.1'], false)).toBe('11.0.0.1');
  expect(await resolve(['10.0.0.1'], true)).toBeInstanceOf(Error);
  expect(await resolve(['10.0.0.1'], false, (address) => address === '10.0.0.1')).toBe('10.0.0.1');
});

test.each(['10.0.0.1', '167772161', '[::1]', '[::ffff:a00:1]'])(
  'the host %s is refused unresolved',
  (host) =>
    expect(() => guardedLookup(new URL(`https://${host}/`), {})).toThrow('no public address'),
);
